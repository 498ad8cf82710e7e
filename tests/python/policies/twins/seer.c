/* Uses all of the truth. Twin: seer.py. */
#include <paddock/batch.h>

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    (void)state;
    const PdBatchTruth *truth = view->truth;
    int *batch = decision->batch;
    int slowest = 0;
    for (int i = 0; i < view->workers; i++) {
        if (pd_compute_s(&truth->curve[i], batch[i]) >
            pd_compute_s(&truth->curve[slowest], batch[slowest])) {
            slowest = i;
        }
    }
    if (batch[slowest] > 1) {
        batch[slowest]--;
        batch[view->step % view->workers]++;
    }
    const PdHost *host = view->host;
    host->event(host, "step", -1, truth->step_s(truth, batch));
    host->event(host, "gain", -1, truth->gain(truth, 2 * view->global));
    host->event(host, "curve", slowest, pd_compute_s(&truth->curve[slowest], 3 * (int)view->step));
    host->event(host, "revision", -1, (double)(100 * truth->speed_revision + truth->gain_revision));
}

static const PdBatchHooks hooks = {.decide = decide};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks),
    .name = "seer",
    .summary = "Relieves the slowest worker",
    .flags = PD_CLAIRVOYANT,
};
