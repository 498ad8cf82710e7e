/* A job's allreduces: it gets plans from the policy, runs them, and reuses their durations while
 * nothing else can touch their links. */
#pragma once

#include "train/worker.h"

typedef struct PdCollectives PdCollectives;

PdCollectives *pd_collectives_new(PdJob *job, PdCallback done, void *data);

/* Cancels one that is under way. */
void pd_collectives_free(PdCollectives *collectives);

/* One runs at a time. On an error it sets the world's, and `done` is never called. */
void pd_collectives_start(PdCollectives *collectives, double bytes);

/* The time of one alone on the links as they are now. */
double pd_collectives_duration(PdCollectives *collectives, double bytes);

/* Makes the plan for a size ahead of its first use. */
void pd_collectives_plan(PdCollectives *collectives, double bytes);

/* It holds the routes of the plans made so far. */
PdRouter *pd_collectives_router(const PdCollectives *collectives);

/* Lets the policy drop its plans if links have changed. Returns the time that it has charged. */
double pd_collectives_control(PdCollectives *collectives);
