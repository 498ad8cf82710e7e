/* What runs took to do the same work. Every verdict of compare, tuning, check and the plots rests
 * on this, so that no run gains by stopping early or by taking smaller steps. */
#pragma once

#include "formats/studies/measures.h"

/* For `only`, which otherwise is a job's index. */
enum {
    PD_ALL_JOBS = -1
};

/* How far a job is to get. */
typedef struct {
    bool is_target;  /* its own target, if it reached that; the rest then does not count */
    double progress; /* by the job's yardstick; NAN to go by samples */
    /* With a metric for progress, a job that has the metric early must still do these; or NAN. */
    double samples;
} PdGoal;

/* Where a job got: to its target, or else as far as it did. */
PdGoal pd_goal_of(const PdCourse *course);

/* The furthest point that is within `goal` and that the job reached too. `goal` must have come from
 * a job with the same yardstick and subject. */
PdGoal pd_goal_within(PdGoal goal, const PdCourse *course);

/* The share of the goal that the job left undone; 0 if it got there. */
double pd_goal_shortfall(PdGoal goal, const PdCourse *course);

/* What a run took for its jobs to get to their `goals`, one for each: times and accounts are means
 * over the jobs, and steps, samples, GPU-hours and cost are sums. The rest is as at the end. */
PdOutcome pd_effort(const PdJobOutcomes *jobs, const PdGoal *goals, int only);

/* The same, to where each job got. */
PdOutcome pd_own_effort(const PdJobOutcomes *jobs, int only);

/* What a comparison went by. */
typedef enum {
    PD_BASIS_NONE, /* the runs have no point in common */
    PD_BASIS_TARGET,
    PD_BASIS_PROGRESS,
    PD_BASIS_SAMPLES,
    PD_BASIS_MIXED, /* one for some jobs or seeds, and another for others */
} PdBasis;

PdBasis pd_basis_of(PdGoal goal, const PdCourse *course);
PdBasis pd_basis_join(PdBasis one, PdBasis other);

/* "to the target", "to equal progress" and so on. */
const char *pd_basis_text(PdBasis basis);

/* Seconds saved. They add up to the difference in time. */
typedef struct {
    double steps_s;              /* by needing fewer steps */
    double spent_s[PD_ACCOUNTS]; /* within steps, and in pauses */
} PdSavings;

/* Adds `share` of `part` to `sum`. */
void pd_savings_add(PdSavings *sum, PdSavings part, double share);

/* Two runs at the furthest point that both reached: their targets; or else equal progress, with a
 * learner; or else equal samples. */
typedef struct {
    PdBasis basis;      /* if it is none, nothing else is set */
    PdOutcome old, new; /* as pd_effort gives them */
    PdSavings saved;    /* by the new run */
    double tolerance;   /* how far the ratio of their times may be off, as a share */
} PdMatch;

/* Jobs are paired in order; if the runs have unlike numbers of them, by name, and the others are
 * left out. `only` is among the new run's. */
PdMatch pd_match_runs(const PdJobOutcomes *old, const PdJobOutcomes *new, int only);
