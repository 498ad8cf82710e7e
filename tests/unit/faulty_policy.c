/* A batch policy that breaks one rule on request, to test the host. */
#include <paddock/batch.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    ZERO_BATCH,
    CRASH,
    UNREPEATABLE,
    CHATTER,
    PEEK,
    LATENESS
};

static void observe(void *state, const PdBatchView *view, const PdObservation *seen)
{
    if (*(int *)state == LATENESS) {
        view->host->fail(view->host, "step %d arrived after step %d", (int)seen->step,
                         (int)view->step);
    }
}

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    int fault = *(int *)state;
    if (fault == ZERO_BATCH && view->step == 2) {
        decision->batch[0] = 0;
    } else if (fault == CRASH) {
        raise(SIGBUS);
    } else if (fault == UNREPEATABLE) {
        view->host->charge(view->host, getpid() * 1e-9);
    } else if (fault == CHATTER) {
        puts("chatter");
    } else if (fault == PEEK && view->truth == NULL) {
        view->host->fail(view->host, "the truth is hidden");
    }
}

static const PdOption options[] = {
    {"fault", PD_OPTION_CHOICE, 0, PD_REQUIRED, 0, 0, "What it does wrong",
     "zero-batch|crash|unrepeatable|chatter|peek|lateness"},
    {0},
};

static const PdBatchHooks hooks = {.observe = observe, .decide = decide};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks), .name = "faulty",   .summary = "Breaks a rule",
    .state_size = sizeof(int),         .options = options,
};
