#include "train/batch_rules.h"

bool pd_batches_check(const PdInstance *policy, const PdBatchView *view, const int *batch,
                      bool has_barrier, GError **error)
{
    int64_t global = 0;
    for (int i = 0; i < view->workers; i++) {
        if (batch[i] < 0) {
            return pd_instance_blame(policy, view->step + 1, error,
                                     "worker %d has a batch of %d; none may be negative",
                                     view->id[i], batch[i]);
        }
        if (batch[i] == 0 && !has_barrier) {
            return pd_instance_blame(
                policy, view->step + 1, error,
                "worker %d has a batch of 0; none may sit out without a barrier", view->id[i]);
        }
        global += batch[i];
    }
    if (global < view->min_global || global > view->max_global) {
        return pd_instance_blame(policy, view->step + 1, error,
                                 "the global batch is %" G_GINT64_FORMAT "; it must be %d to %d",
                                 global, view->min_global, view->max_global);
    }
    return true;
}
