/* Elastic parallelism: deals the tasks so that the projected finishes meet. */
#include "sync/epsp/epsp.h"

#include <math.h>

/* Each worker takes one task at least, so that its rate stays known. */
static int deal_within(const Epsp *self, int workers, double time_s, int most)
{
    double total = 0;
    for (int i = 0; i < workers; i++) {
        self->tasks[i] = (int)fmax(1, fmin(most, floor(time_s / self->weight[i])));
        total += self->tasks[i];
    }
    return (int)fmin(total, INT32_MAX);
}

void parallelism_assign(void *state, const PdSyncView *view, int *batch)
{
    Epsp *self = state;
    int tasks = self->global / view->task_size;
    double low_s = 0;
    double high_s = 0;
    for (int i = 0; i < view->workers; i++) {
        if (!self->elastic || self->measured[i] == 0) {
            return;
        }
        self->weight[i] = projected_task_s(self, view, i);
        high_s = fmax(high_s, self->weight[i] * (tasks + 1.0));
    }
    while (high_s - low_s > 1e-6 * high_s && high_s > 1e-15) {
        double middle_s = (low_s + high_s) / 2;
        *(deal_within(self, view->workers, middle_s, tasks) > tasks ? &high_s : &low_s) = middle_s;
    }
    int dealt = deal_within(self, view->workers, low_s, tasks);
    int quickest = 0;
    for (int i = 0; i < view->workers; i++) {
        /* Those that tie for the last tasks take them in order. */
        bool takes_more = dealt < tasks && (self->tasks[i] + 1) * self->weight[i] <= high_s;
        dealt += takes_more;
        batch[i] = (self->tasks[i] + takes_more) * view->task_size;
        quickest = self->weight[i] < self->weight[quickest] ? i : quickest;
    }
    batch[quickest] += self->global - dealt * view->task_size;
}
