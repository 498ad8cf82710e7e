/* An iteration's work as tasks, which the sync policy may deal out and move. Where it does neither,
 * an iteration is one task. */
#pragma once

#include "train/job.h"

/* Starts the job's sync policy. */
PdTasks *pd_tasks_new(PdJob *job);

/* Cancels the moves that are under way. */
void pd_tasks_free(PdTasks *tasks);

/* The sync policy's view, as of now. */
const PdSyncView *pd_tasks_view(PdTasks *tasks);

/* Lets the policy set the job's batches. Returns the simulated time that it has cost. */
double pd_tasks_assign(PdTasks *tasks);

/* Runs a worker's batch, and tells the exchange once nothing is left for it. */
void pd_tasks_start(PdTasks *tasks, PdWorker *worker);
void pd_tasks_computed(PdTasks *tasks, PdWorker *worker);
