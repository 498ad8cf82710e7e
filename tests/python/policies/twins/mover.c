/* Uses every hook and field for tasks. Twin: mover.py. */
#include <math.h>
#include <paddock/sync.h>

static void start(void *state, const PdSyncView *view)
{
    (void)state;
    const PdHost *host = view->host;
    host->event(host, "begun", -1, view->reconfigure_s + view->are_batches_fixed);
    host->charge(host, 0.001 * host->uniform(host));
}

static bool may_start(void *state, const PdSyncView *view, int worker)
{
    (void)state;
    return pd_is_within(view, worker, 0);
}

static void assign(void *state, const PdSyncView *view, int *batch)
{
    (void)state;
    const PdHost *host = view->host;
    double *finish_s = host->alloc(host, (size_t)view->workers, sizeof(double));
    double *last_pass_s = host->alloc(host, (size_t)view->workers, sizeof(double));
    for (int i = 0; i < view->workers; i++) {
        finish_s[i] = pd_compute_s(&view->profile[i], batch[i]);
        last_pass_s[i] = pd_pass_s(&view->profile[i], 4);
    }
    host->event(host, "forecast", -1, view->step_s(view, finish_s, last_pass_s));
    int giver = (int)(host->uniform(host) * view->workers);
    if (batch[giver] > 1) {
        batch[giver]--;
        batch[0]++;
    }
}

static int next_task(void *state, const PdSyncView *view, int worker)
{
    (void)state;
    int half = (view->queued[worker] + 1) / 2;
    return half < view->task_size ? half : view->task_size;
}

static void task_done(void *state, const PdSyncView *view, int worker, int samples,
                      double compute_s)
{
    (void)state;
    view->host->event(view->host, "task", worker, samples / compute_s + view->done[worker]);
}

static bool move(void *state, const PdSyncView *view, int worker, PdMove *made)
{
    (void)state;
    int busiest = 0;
    for (int i = 0; i < view->workers; i++) {
        if (view->queued[i] > view->queued[busiest]) {
            busiest = i;
        }
    }
    *made = (PdMove){busiest, worker, view->queued[busiest] / 2};
    if (!view->open[worker] || view->queued[worker] + view->incoming[worker] > 0 ||
        made->samples == 0) {
        return false;
    }
    double transfer_s = view->transfer_s(view, busiest, worker, made->samples);
    view->host->event(view->host, "victim", busiest,
                      view->running[busiest] + view->task_started_s[busiest]);
    view->host->event(view->host, "transfer", worker, transfer_s);
    return isfinite(transfer_s);
}

static void move_done(void *state, const PdSyncView *view, PdMove made, double took_s)
{
    (void)state;
    view->host->event(view->host, "arrived", made.to, 100 * made.from + made.samples + took_s);
}

static const PdSyncHooks hooks = {.start = start,
                                  .may_start = may_start,
                                  .assign = assign,
                                  .next_task = next_task,
                                  .task_done = task_done,
                                  .move = move,
                                  .move_done = move_done};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_SYNC, hooks),
    .name = "mover",
    .summary = "Idle workers take half of the longest queue",
};
