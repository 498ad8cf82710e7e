#include "scenario/course.h"

#include "base/arrays.h"

#include <math.h>

PdCourse pd_course_new(PdYardstick yardstick, const char *subject, double target)
{
    PdMilestone start = {.progress = yardstick == PD_BY_METRIC ? NAN : 0};
    PdCourse course = {.yardstick = yardstick,
                       .subject = g_intern_string(subject),
                       .target = target,
                       .end = start,
                       .milestones = pd_array_new(PdMilestone)};
    g_array_append_val(course.milestones, start);
    return course;
}

void pd_course_clear(PdCourse *course)
{
    g_clear_pointer(&course->milestones, g_array_unref);
}

PdCourse pd_course_share(const PdCourse *course)
{
    g_array_ref(course->milestones);
    return *course;
}

static PdMilestone milestone_at(const PdCourse *course, int index)
{
    return g_array_index(course->milestones, PdMilestone, index);
}

bool pd_course_ends_set_back(const PdCourse *course)
{
    for (int i = pd_length(course->milestones) - 1; course->end.time_s > 0 && i > 0; i--) {
        if (milestone_at(course, i).samples > course->end.samples) {
            return true;
        }
    }
    return false;
}

PdMilestone pd_course_furthest(const PdCourse *course)
{
    if (!pd_course_ends_set_back(course)) {
        return milestone_at(course, pd_length(course->milestones) - 1);
    }
    PdMilestone kept = course->end;
    if (course->yardstick == PD_BY_METRIC) {
        kept.progress = NAN;
        for (int i = 1; milestone_at(course, i).samples <= kept.samples; i++) {
            kept.progress = milestone_at(course, i).progress;
        }
    }
    return kept;
}

static double mix(double from, double to, double share)
{
    return from * (1 - share) + to * share;
}

static PdMilestone between(PdMilestone from, PdMilestone to, double share)
{
    PdMilestone point = {.progress = mix(from.progress, to.progress, share),
                         .time_s = mix(from.time_s, to.time_s, share),
                         .steps = mix(from.steps, to.steps, share),
                         .samples = mix(from.samples, to.samples, share)};
    for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
        point.spent_s[account] = mix(from.spent_s[account], to.spent_s[account], share);
    }
    return point;
}

static double progress_of(PdMilestone milestone)
{
    return milestone.progress;
}

static double samples_of(PdMilestone milestone)
{
    return milestone.samples;
}

/* For an amount that is 0 at the start. */
static PdMilestone at_amount(const PdCourse *course, double (*amount_of)(PdMilestone),
                             double amount)
{
    if (amount <= 0) {
        return milestone_at(course, 0);
    }
    PdMilestone furthest = pd_course_furthest(course);
    for (int i = 1; amount < amount_of(furthest) && i < pd_length(course->milestones); i++) {
        PdMilestone from = milestone_at(course, i - 1);
        PdMilestone to = milestone_at(course, i);
        if (amount_of(from) < amount && amount <= amount_of(to)) {
            return between(from, to,
                           (amount - amount_of(from)) / (amount_of(to) - amount_of(from)));
        }
    }
    return between(milestone_at(course, 0), furthest, amount / amount_of(furthest));
}

PdMilestone pd_course_at_samples(const PdCourse *course, double samples)
{
    return at_amount(course, samples_of, samples);
}

PdMilestone pd_course_at_progress(const PdCourse *course, double progress)
{
    if (course->yardstick != PD_BY_METRIC) {
        return at_amount(course, progress_of, progress);
    }
    /* A metric is known only when it is evaluated. */
    PdMilestone furthest = pd_course_furthest(course);
    bool is_within = progress < furthest.progress || !pd_course_ends_set_back(course);
    for (int i = 0; is_within && i < pd_length(course->milestones); i++) {
        if (milestone_at(course, i).progress >= progress) {
            return milestone_at(course, i);
        }
    }
    return furthest;
}

PdMilestone pd_course_beyond(const PdCourse *course, double metric)
{
    return pd_course_at_progress(course, nextafter(metric, INFINITY));
}
