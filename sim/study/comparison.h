/* Sets a variant beside the baseline, seed by seed. */
#pragma once

#include "base/stats.h"
#include "formats/studies/sweep_folder.h"

typedef enum {
    PD_VERDICT_BASELINE,
    PD_VERDICT_FASTER,
    PD_VERDICT_SLOWER,
    PD_VERDICT_NO_DIFFERENCE,
    PD_VERDICT_TOO_FEW_SEEDS,
    PD_VERDICT_UNDECIDED, /* missed targets could turn the result round */
} PdVerdict;

/* A run that missed its target, or diverged, would have needed longer than it took. */
typedef enum {
    PD_SPEEDUP_EXACT,
    PD_SPEEDUP_AT_LEAST, /* only the baseline has such runs */
    PD_SPEEDUP_AT_MOST,  /* only the variant has */
    PD_SPEEDUP_UNBOUNDED,
    PD_SPEEDUP_TO_STOP, /* no run of either reached it, so these are times to the scenario's stop */
} PdSpeedupKind;

/* Seconds saved against the baseline. They add up to the difference of the pairs' mean times. */
typedef struct {
    double steps_s;                   /* by needing fewer steps */
    double compute_s, comm_s, wait_s; /* within steps */
} PdSavings;

typedef struct {
    int runs, failed, missed, reached;
    int diverged; /* they count as missed too */
    const char *first_failure;
    PdInterval measure[PD_MEASURES]; /* over the runs that ended well, missed targets included */
    int pairs;                       /* seeds on which both ended well */
    PdInterval speedup;              /* the baseline's time over the variant's */
    PdSpeedupKind speedup_kind;
    PdVerdict verdict;
    PdSavings saved;
} PdComparison;

PdComparison pd_compare(const PdSweep *sweep, int variant, int point);

/* "faster", "no detectable difference" and so on; "at least" and so on. */
const char *pd_verdict_text(PdVerdict verdict);
const char *pd_speedup_kind_text(PdSpeedupKind kind);

/* What `compare --json` prints: a row for each point and variant. */
json_t *pd_comparison_json(const PdSweep *sweep);
