/* Uses all that a batch policy is offered, and shows what it sees as events. Twin: gambler.py. */
#include <paddock/batch.h>

typedef struct {
    int stake, mood;
    double think_s, odds;
    bool loud;
} Gambler;

static void start(void *state, const PdBatchView *view)
{
    (void)state;
    const PdHost *host = view->host;
    int *starts = view->lasting;
    *starts += 1;
    host->event(host, "starts", -1, *starts);
    host->event(host, "first-draw", -1, host->uniform(host));
    host->event(host, "range", -1, view->max_global - view->min_global + view->base_batch);
    for (int i = 0; i < view->workers; i++) {
        host->event(host, "wins", i, *(int *)view->lasting_of[i] + 1000 * view->max_batch[i]);
    }
}

static void observe(void *state, const PdBatchView *view, const PdObservation *seen)
{
    const Gambler *self = state;
    if (self->loud) {
        view->host->event(view->host, "seen", 0, seen->compute_s[0] + seen->comm_s);
        view->host->event(view->host, "gain", -1, pd_gain(seen->grad_sqr, seen->grad_var, 2));
    }
}

static void decide(void *state, const PdBatchView *view, PdBatchDecision *decision)
{
    const Gambler *self = state;
    const PdHost *host = view->host;
    int loser = (int)(host->uniform(host) * view->workers);
    int winner = (int)(host->uniform(host) * view->workers);
    if (host->uniform(host) < self->odds && decision->batch[loser] > self->stake) {
        decision->batch[loser] -= self->stake;
        decision->batch[winner] += self->stake;
        *(int *)view->lasting_of[winner] += 1;
        host->event(host, self->mood == 0 ? "calm" : "bold", winner, view->epoch + view->now_s);
        host->charge(host, self->think_s);
    }
}

static const PdOption options[] = {
    {"stake", PD_OPTION_COUNT, offsetof(Gambler, stake), "1", 1, 100, "Samples", NULL},
    {"mood", PD_OPTION_CHOICE, offsetof(Gambler, mood), "calm", 0, 0, "Its events", "calm|bold"},
    {"think", PD_OPTION_TIME, offsetof(Gambler, think_s), "1ms", 0, 1, "Its charge", NULL},
    {"odds", PD_OPTION_FRACTION, offsetof(Gambler, odds), "0.5", 0, 1, "Of a change", NULL},
    {"loud", PD_OPTION_FLAG, offsetof(Gambler, loud), "false", 0, 0, "More events", NULL},
    {0},
};

static const PdBatchHooks hooks = {.start = start,
                                   .observe = observe,
                                   .decide = decide,
                                   .lasting_size = sizeof(int),
                                   .lasting_worker_size = sizeof(int)};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_BATCH, hooks),
    .name = "gambler",
    .summary = "Moves samples at random",
    .source = "A test",
    .flags = PD_RECONSTRUCTION,
    .state_size = sizeof(Gambler),
    .options = options,
};
