/* What is to be plotted, in one shape whether it came from run folders or from a sweep: trials,
 * grouped into cases that differ in their settings. Trials of one case differ by seed. */
#pragma once

#include "base/arrays.h"
#include "formats/studies/measures.h"

enum {
    PD_MOST_FACTORS = 17,
    PD_VARIANT = 0 /* the first factor */
};

/* One job of one run. */
typedef struct {
    int seed;
    PdOutcome outcome;
    const char *folder; /* NULL if the run was not kept */
    int job;            /* in that folder */
    bool fell_short;    /* it failed, diverged, or missed a target that others reached */
} PdTrial;

typedef struct {
    const char *name;
    GPtrArray *levels; /* its values' texts, in the order first met */
} PdFactor;

typedef struct {
    int level[PD_MOST_FACTORS];
    GArray *trials;
    int short_of_target; /* how many trials fell short */
} PdCase;

/* All its texts are interned. */
typedef struct {
    int factors;
    PdFactor factor[PD_MOST_FACTORS];
    GPtrArray *cases;
    GHashTable *by_levels; /* the same cases, found by their `level` */
} PdFindings;

/* Reads one sweep, or any number of runs. `labels` names the runs or is empty; each of `filters`
 * is KEY=VALUE, and values of one key are alternatives. All three lists are NULL-terminated. */
PdFindings *pd_findings_load(const char *const *folders, const char *const *labels,
                             const char *const *filters, GError **error);
void pd_findings_free(PdFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdFindings, pd_findings_free)

static inline const PdCase *pd_case_at(const PdFindings *findings, int index)
{
    return findings->cases->pdata[index];
}

static inline const PdTrial *pd_trial_at(const PdCase *of, int index)
{
    return &g_array_index(of->trials, PdTrial, index);
}

static inline const char *pd_case_level(const PdFindings *findings, const PdCase *of, int factor)
{
    return findings->factor[factor].levels->pdata[of->level[factor]];
}

/* The first trial whose folder was kept, or NULL. */
const PdTrial *pd_case_kept_trial(const PdCase *of);

/* Whether any case has one. */
bool pd_findings_have_folders(const PdFindings *findings);

/* A level as a legend names it: "saddle", or "jitter 5%". */
char *pd_level_label(const PdFindings *findings, int factor, int level);

/* The settings that set a case apart, but for the factor `without` (or -1). It may be empty. */
char *pd_case_label(const PdFindings *findings, const PdCase *of, int without);

/* The index of a named factor, or -1 with `error` set. */
int pd_findings_factor(const PdFindings *findings, const char *name, GError **error);

/* For the readers: a factor is added before any trial; a trial comes with a text for each. */
void pd_findings_add_factor(PdFindings *findings, const char *name);
void pd_findings_add(PdFindings *findings, const char *const *levels, const PdTrial *trial);
bool pd_findings_read_runs(PdFindings *findings, const char *const *folders,
                           const char *const *labels, GError **error);
bool pd_findings_read_sweep(PdFindings *findings, const char *folder, GError **error);
