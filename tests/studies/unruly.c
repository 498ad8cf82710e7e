/* A batch policy that misbehaves on request. */
#include <paddock/batch.h>
#include <signal.h>
#include <unistd.h>

enum {
    BEHAVE,
    CRASH,
    HANG,
    SHIFT
};

typedef struct {
    int act, step;
    const char *unless;
} State;

static const PdOption options[] = {
    {"act", PD_OPTION_CHOICE, offsetof(State, act), "behave", 0, 0, "What it does",
     "behave|crash|hang|shift"},
    {"step", PD_OPTION_COUNT, offsetof(State, step), "3", 1, 1e6, "Before which step", NULL},
    {"unless", PD_OPTION_TEXT, offsetof(State, unless), PD_UNSET, 0, 0, "A file that calms it",
     NULL},
    {0},
};

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    const State *self = state;
    if (view->step + 1 != self->step || (self->unless != NULL && access(self->unless, F_OK) == 0)) {
        return;
    }
    if (self->act == CRASH) {
        raise(SIGKILL);
    } else if (self->act == HANG) {
        pause();
    } else if (self->act == SHIFT) {
        decision->batch[0] -= 10;
        decision->batch[1] += 10;
    }
}

static const PdBatchHooks hooks = {.decide = decide};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks),
    .name = "unruly",
    .summary = "Crashes, hangs or loads the second worker",
    .state_size = sizeof(State),
    .options = options,
};
