/* Straggler projection. Without it, a worker's rate is its mean since the start. */
#include "sync/epsp/epsp.h"

#include <math.h>

void projection_observe(void *state, const PdSyncView *view, int worker, int samples,
                        double compute_s)
{
    Epsp *self = state;
    /* A short last task is mostly overhead, and says little of the rate. */
    if (samples < view->task_size && self->measured[worker] > 0) {
        return;
    }
    self->measured[worker] += self->measured[worker] < INT32_MAX;
    double rate = fmax(self->projection ? self->alpha : 0, 1.0 / self->measured[worker]);
    double task_s = fmax(compute_s, 1e-12) * view->task_size / samples;
    self->task_s[worker] += rate * (task_s - self->task_s[worker]);
}

double projected_task_s(const Epsp *self, const PdSyncView *view, int worker)
{
    /* A task that is overdue shows a straggler before it ends. */
    bool is_watched =
        view->running[worker] > 0 && (self->projection || self->measured[worker] == 0);
    return fmax(self->task_s[worker], is_watched ? view->now_s - view->task_started_s[worker] : 0);
}

double projected_finish_s(const Epsp *self, const PdSyncView *view, int worker)
{
    double task_s = projected_task_s(self, view, worker);
    double free_s = view->running[worker] > 0 ? view->task_started_s[worker] + task_s : 0;
    double waiting = view->queued[worker] + view->incoming[worker];
    return fmax(free_s, view->now_s) + waiting / view->task_size * task_s;
}
