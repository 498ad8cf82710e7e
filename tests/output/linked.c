/* A batch policy that gives the first of two workers as many more samples as its library says. */
#include <paddock/batch.h>

int samples_to_shift(void);

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    (void)state, (void)view;
    decision->batch[0] = 50 + samples_to_shift();
    decision->batch[1] = 50 - samples_to_shift();
}

static const PdBatchHooks hooks = {.decide = decide};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks),
    .name = "linked",
    .summary = "Shifts samples as a shared library says",
};
