/* Moves a task from the worst straggler to a pioneer, when it would be done sooner there. */
#include "sync/epsp/epsp.h"

#include <math.h>

bool migration_move(void *state, const PdSyncView *view, int worker, PdMove *move)
{
    const Epsp *self = state;
    /* A pioneer asks as it takes its last task, so that the data travels while it computes. */
    if (!self->moves || view->queued[worker] + view->incoming[worker] > view->task_size ||
        view->incoming[worker] > 0) {
        return false;
    }
    int late = -1;
    double latest_s = 0;
    for (int i = 0; i < view->workers; i++) {
        if (i != worker && view->queued[i] > 0 && view->iteration[i] <= view->iteration[worker] &&
            projected_finish_s(self, view, i) > latest_s) {
            latest_s = projected_finish_s(self, view, i);
            late = i;
        }
    }
    if (late < 0) {
        return false;
    }
    *move = (PdMove){late, worker, (int)fmin(view->queued[late], view->task_size)};
    double arrives_s = view->now_s + view->transfer_s(view, late, worker, move->samples);
    double starts_s = fmax(arrives_s, projected_finish_s(self, view, worker));
    return starts_s + projected_task_s(self, view, worker) < latest_s;
}
