#include "study/equal_work.h"

#include "base/arrays.h"

#include <math.h>

PdGoal pd_goal_of(const PdCourse *course)
{
    PdMilestone point = course->reached ? course->at_target : pd_course_furthest(course);
    return (PdGoal){course->reached, point.progress, point.samples};
}

PdGoal pd_goal_within(PdGoal goal, const PdCourse *course)
{
    PdGoal own = pd_goal_of(course);
    /* Runs that end alike are compared to their ends, though a metric's best came sooner. */
    bool ends_alike = own.progress == goal.progress && own.samples == goal.samples;
    return (PdGoal){.progress = fmin(goal.progress, own.progress),
                    .samples = ends_alike ? goal.samples : NAN};
}

double pd_goal_shortfall(PdGoal goal, const PdCourse *course)
{
    PdMilestone furthest = pd_course_furthest(course);
    double wanted = isnan(goal.progress) ? goal.samples : goal.progress;
    double done = isnan(goal.progress) ? furthest.samples : furthest.progress;
    if ((goal.is_target && course->reached) || done >= wanted) {
        return 0;
    }
    return isnan(done) ? 1 : (wanted - done) / fabs(wanted);
}

static PdMilestone milestone_at(const PdCourse *course, PdGoal goal)
{
    if (goal.is_target && course->reached) {
        return course->at_target;
    }
    if (isnan(goal.progress)) {
        return pd_course_at_samples(course, goal.samples);
    }
    PdMilestone point = pd_course_at_progress(course, goal.progress);
    if (course->yardstick == PD_BY_METRIC && goal.samples > point.samples) {
        PdMilestone furthest = pd_course_furthest(course);
        return goal.samples < furthest.samples ? pd_course_at_samples(course, goal.samples)
                                               : furthest;
    }
    return point;
}

/* The sums that make an effort, a job at a time. */
typedef struct {
    PdOutcome sums;
    int jobs;
} Effort;

static void add_job(Effort *effort, const PdJobOutcome *job, PdMilestone point)
{
    const double *own = job->outcome.value;
    double *sum = effort->sums.value;
    double share = own[PD_TIME_S] > 0 ? point.time_s / job->course.end.time_s : 1;
    sum[PD_METRIC] = effort->jobs == 0 ? own[PD_METRIC] : sum[PD_METRIC];
    sum[PD_REACHED] = effort->jobs == 0 ? own[PD_REACHED] : fmin(sum[PD_REACHED], own[PD_REACHED]);
    sum[PD_REBALANCES] += own[PD_REBALANCES];
    sum[PD_TIME_TO_TARGET_S] += own[PD_TIME_TO_TARGET_S];
    sum[PD_TIME_S] += point.time_s;
    sum[PD_STEPS] += point.steps;
    sum[PD_SAMPLES] += point.samples;
    sum[PD_GPU_HOURS] += share * own[PD_GPU_HOURS];
    sum[PD_COST] += share * own[PD_COST];
    for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
        sum[pd_account_measure(account)] += point.spent_s[account];
    }
    effort->sums.diverged |= job->outcome.diverged;
    effort->jobs++;
}

static PdOutcome finish(Effort effort)
{
    double *value = effort.sums.value;
    value[PD_TIME_S] /= effort.jobs;
    value[PD_TIME_TO_TARGET_S] /= effort.jobs;
    for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
        value[pd_account_measure(account)] /= effort.jobs;
    }
    return effort.sums;
}

static bool is_wanted(int job, int only)
{
    return only == PD_ALL_JOBS || job == only;
}

PdOutcome pd_effort(const PdJobOutcomes *jobs, const PdGoal *goals, int only)
{
    Effort effort = {0};
    for (int j = 0; j < pd_length(jobs); j++) {
        const PdJobOutcome *job = pd_job_outcome_at(jobs, j);
        if (is_wanted(j, only)) {
            add_job(&effort, job, milestone_at(&job->course, goals[j]));
        }
    }
    return finish(effort);
}

PdOutcome pd_own_effort(const PdJobOutcomes *jobs, int only)
{
    Effort effort = {0};
    for (int j = 0; j < pd_length(jobs); j++) {
        const PdJobOutcome *job = pd_job_outcome_at(jobs, j);
        if (is_wanted(j, only)) {
            add_job(&effort, job, job->course.reached ? job->course.at_target : job->course.end);
        }
    }
    return finish(effort);
}

PdBasis pd_basis_of(PdGoal goal, const PdCourse *course)
{
    if (goal.is_target && course->reached) {
        return PD_BASIS_TARGET;
    }
    return isnan(goal.progress) || course->yardstick == PD_BY_SAMPLES ? PD_BASIS_SAMPLES
                                                                      : PD_BASIS_PROGRESS;
}

PdBasis pd_basis_join(PdBasis one, PdBasis other)
{
    if (one == PD_BASIS_NONE || other == PD_BASIS_NONE) {
        return MAX(one, other);
    }
    return one == other ? one : PD_BASIS_MIXED;
}

const char *pd_basis_text(PdBasis basis)
{
    static const char *const texts[] = {[PD_BASIS_NONE] = "to no common point",
                                        [PD_BASIS_TARGET] = "to the target",
                                        [PD_BASIS_PROGRESS] = "to equal progress",
                                        [PD_BASIS_SAMPLES] = "to equal samples",
                                        [PD_BASIS_MIXED] = "to equal work"};
    return texts[basis];
}

void pd_savings_add(PdSavings *sum, PdSavings part, double share)
{
    sum->steps_s += share * part.steps_s;
    for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
        sum->spent_s[account] += share * part.spent_s[account];
    }
}

/* Outside pauses, time is steps times the time of a step. Weighing the change in each by the mean
 * of the other splits the whole difference, and favours neither side. */
static PdSavings split_difference(PdMilestone old, PdMilestone new)
{
    PdSavings saved = {0};
    for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
        if (account >= PD_FIRST_PAUSE || old.steps == 0 || new.steps == 0) {
            saved.spent_s[account] = old.spent_s[account] - new.spent_s[account];
            continue;
        }
        double old_step_s = old.spent_s[account] / old.steps;
        double new_step_s = new.spent_s[account] / new.steps;
        saved.spent_s[account] = (old_step_s - new_step_s) * (old.steps + new.steps) / 2;
        saved.steps_s += (old.steps - new.steps) * (old_step_s + new_step_s) / 2;
    }
    return saved;
}

/* False if either made no step, or is a real learner that diverged before it was evaluated. */
static bool find_common_goal(const PdCourse *old, const PdCourse *new, PdGoal *goal)
{
    PdGoal of_old = pd_goal_of(old);
    PdGoal of_new = pd_goal_of(new);
    bool are_alike = old->yardstick == new->yardstick && old->subject == new->subject;
    bool targets_differ = are_alike && islessgreater(old->target, new->target);
    if (old->reached && new->reached && !targets_differ) {
        *goal = of_old;
    } else if (are_alike) {
        *goal = pd_goal_within(of_old, new);
    } else {
        *goal = (PdGoal){.progress = NAN, .samples = fmin(of_old.samples, of_new.samples)};
    }
    return !isnan(of_old.progress) && !isnan(of_new.progress) && of_old.samples > 0 &&
           of_new.samples > 0;
}

/* A job's target and its furthest point are known exactly. */
static double tolerance_at(const PdCourse *course, PdMilestone point)
{
    bool is_exact = point.time_s == pd_course_furthest(course).time_s ||
                    (course->reached && point.time_s == course->at_target.time_s);
    return is_exact ? 0 : course->tolerance;
}

static const PdJobOutcome *find_named(const PdJobOutcomes *jobs, const char *name)
{
    for (int j = 0; j < pd_length(jobs); j++) {
        if (pd_job_outcome_at(jobs, j)->name == name) {
            return pd_job_outcome_at(jobs, j);
        }
    }
    return NULL;
}

static bool are_paired_by_name(const PdJobOutcomes *old, const PdJobOutcomes *new)
{
    for (int j = 0; old->len != new->len &&j < pd_length(new); j++) {
        if (find_named(old, pd_job_outcome_at(new, j)->name) != NULL) {
            return true;
        }
    }
    return false;
}

PdMatch pd_match_runs(const PdJobOutcomes *old, const PdJobOutcomes *new, int only)
{
    bool is_by_name = are_paired_by_name(old, new);
    PdMatch match = {0};
    Effort old_effort = {0};
    Effort new_effort = {0};
    PdSavings saved = {0};
    for (int j = 0; j < pd_length(new); j++) {
        const PdJobOutcome *new_job = pd_job_outcome_at(new, j);
        const PdJobOutcome *old_job = j < pd_length(old) ? pd_job_outcome_at(old, j) : NULL;
        old_job = is_by_name ? find_named(old, new_job->name) : old_job;
        if (!is_wanted(j, only) || old_job == NULL) {
            continue;
        }
        PdGoal goal;
        if (!find_common_goal(&old_job->course, &new_job->course, &goal)) {
            return (PdMatch){0};
        }
        PdMilestone old_point = milestone_at(&old_job->course, goal);
        PdMilestone new_point = milestone_at(&new_job->course, goal);
        add_job(&old_effort, old_job, old_point);
        add_job(&new_effort, new_job, new_point);
        pd_savings_add(&saved, split_difference(old_point, new_point), 1);
        match.basis = pd_basis_join(match.basis, pd_basis_of(goal, &new_job->course));
        match.tolerance = fmax(match.tolerance, tolerance_at(&old_job->course, old_point) +
                                                    tolerance_at(&new_job->course, new_point));
    }
    if (match.basis != PD_BASIS_NONE) {
        match.old = finish(old_effort);
        match.new = finish(new_effort);
        pd_savings_add(&match.saved, saved, 1.0 / new_effort.jobs);
    }
    return match;
}
