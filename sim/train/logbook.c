#include "train/logbook.h"

#include "base/arrays.h"

#include <math.h>

enum {
    MOST_MILESTONES = 64,
    MILESTONES_AFTER_THINNING = 48
};

/* Above the clock's rounding, so that a steady job needs two milestones. */
static const double first_allowance = 1e-9;

static void open_stretch(PdLogbook *logbook)
{
    logbook->least_slope = -INFINITY;
    logbook->most_slope = INFINITY;
}

PdLogbook pd_logbook_new(PdCourse course)
{
    PdLogbook logbook = {.course = course, .allowance = first_allowance};
    logbook.course.tolerance = first_allowance;
    open_stretch(&logbook);
    return logbook;
}

static double slope(PdMilestone from, double progress, double time_s)
{
    return (time_s - from.time_s) / (progress - from.progress);
}

/* The "swinging door": the last milestone gives way to the next, as long as one straight line
 * passes within the allowance of it and of all that gave way before it. */
static void add_thinly(PdLogbook *logbook, PdMilestone next)
{
    GArray *milestones = logbook->course.milestones;
    if (milestones->len >= 2) {
        PdMilestone from = g_array_index(milestones, PdMilestone, milestones->len - 2);
        PdMilestone *last = &g_array_index(milestones, PdMilestone, milestones->len - 1);
        double margin_s = logbook->allowance * last->time_s;
        logbook->least_slope =
            fmax(logbook->least_slope, slope(from, last->progress, last->time_s - margin_s));
        logbook->most_slope =
            fmin(logbook->most_slope, slope(from, last->progress, last->time_s + margin_s));
        double needed = slope(from, next.progress, next.time_s);
        if (logbook->least_slope <= needed && needed <= logbook->most_slope) {
            *last = next;
            return;
        }
    }
    g_array_append_val(milestones, next);
    open_stretch(logbook);
}

/* Each pass may move a time by its allowance, on top of what earlier passes did. */
static void thin_further(PdLogbook *logbook)
{
    g_autoptr(GArray) old = logbook->course.milestones;
    logbook->allowance *= 2;
    logbook->course.tolerance += logbook->allowance * (1 + logbook->course.tolerance);
    logbook->course.milestones = pd_array_new(PdMilestone);
    for (guint i = 0; i < old->len; i++) {
        add_thinly(logbook, g_array_index(old, PdMilestone, i));
    }
}

void pd_logbook_add(PdLogbook *logbook, PdMilestone milestone)
{
    PdCourse *course = &logbook->course;
    double furthest = pd_course_furthest(course).progress;
    if (course->yardstick == PD_BY_METRIC) {
        milestone.progress = fmax(milestone.progress, furthest);
        g_array_append_val(course->milestones, milestone);
        return;
    }
    if (!(milestone.progress > furthest)) {
        return;
    }
    add_thinly(logbook, milestone);
    if (course->milestones->len > MOST_MILESTONES) {
        while (course->milestones->len > MILESTONES_AFTER_THINNING) {
            thin_further(logbook);
        }
    }
}
