/* The few numbers that a study keeps of each run. */
#pragma once

#include "formats/json.h"
#include "formats/node.h"

typedef enum {
    PD_TIME_S,
    PD_STEPS,
    PD_SAMPLES,
    PD_METRIC,
    PD_REACHED, /* 1 or 0; NAN for a run that has no target */
    PD_REBALANCES,
    PD_GPU_HOURS,
    PD_COST,
    PD_COMPUTE_S, /* these three are means over workers */
    PD_COMM_S,
    PD_WAIT_S,
    PD_MEASURES
} PdMeasure;

/* Their names, in order: as an option's choices, and as a NULL-terminated list. */
#define PD_MEASURE_NAMES                                                                           \
    "time_s|steps|samples|metric|reached|rebalances|gpu_hours|cost|compute_s|comm_s|wait_s"
extern const char *const pd_measure_names[PD_MEASURES + 1];

typedef struct {
    const char *failure; /* interned; NULL for a run that ended well */
    double value[PD_MEASURES];
    bool diverged; /* so it ended early, and its time says nothing of its speed */
} PdOutcome;

/* Whether it ended well but short of where it was to go. */
static inline bool pd_outcome_missed(const PdOutcome *outcome)
{
    return outcome->diverged || outcome->value[PD_REACHED] == 0;
}

/* Boils a run's summary down. Of several jobs, counts are summed, the metric is the first one's,
 * and all must reach their targets. GPU-hours stay apart by type, so that prices can change. */
json_t *pd_measures_of_summary(const json_t *summary);
json_t *pd_measures_of_failure(const char *message);

PdOutcome pd_measures_outcome(const json_t *measures, const PdNode *prices);
