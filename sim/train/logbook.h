/* Keeps a job's course as it runs. However long that is, a few dozen milestones are kept of its
 * samples or gain: those without which a time in between would be furthest off. A real learner's
 * evaluations are all kept. */
#pragma once

#include "scenario/course.h"

typedef struct {
    PdCourse course;
    double allowance; /* the share by which the present thinning may move a time */
    /* Lines from the last milestone but one that pass near all the steps left out since. */
    double least_slope, most_slope;
} PdLogbook;

/* Takes over `course`, which has only its start. */
PdLogbook pd_logbook_new(PdCourse course);

/* Notes the job's totals, unless it is only making up for a setback. */
void pd_logbook_add(PdLogbook *logbook, PdMilestone milestone);
