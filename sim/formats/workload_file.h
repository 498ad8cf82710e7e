/* Reads a workload. */
#pragma once

#include "formats/options.h"
#include "scenario/platform.h"
#include "scenario/workload.h"

/* `map` is a workload's document, already inlined. It must have times for all of `gpus`. */
PdWorkload *pd_workload_read(PdNode *map, const PdPlatform *platform, const GArray *gpus,
                             GError **error);

/* Reads its `learner` block. The workload's shape is read by then, but its gradient size and
 * times come later, so this may still fill in the shape's `users` and `items`. */
bool pd_learner_read(PdNode *map, PdWorkload *workload, GError **error);

/* One column of a table of points. */
typedef struct {
    const char *name;
    PdDimension dimension;
    double min;
} PdPointColumn;

/* Reads rows like [[x, y1, y2], ...] into one curve for each y. Rows may come in any order. */
bool pd_points_read(const PdNode *list, const PdPointColumn *columns, int column_count,
                    PdCurve **curves, GError **error);
