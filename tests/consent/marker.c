/* A batch policy that changes nothing, and leaves the file `ran` as soon as it is loaded. */
#include <paddock/batch.h>
#include <stdio.h>

__attribute__((constructor)) static void leave_mark(void)
{
    FILE *mark = fopen("ran", "w");
    if (mark != NULL) {
        fclose(mark);
    }
}

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    (void)state, (void)view, (void)decision;
}

static const PdBatchHooks hooks = {.decide = decide};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks),
    .name = "marker",
    .summary = "Shows that it was loaded",
};
