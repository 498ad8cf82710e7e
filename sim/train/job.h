/* One training job: its workers, policies, exchange and learner.
 *
 * Under a barrier a step is one iteration of every worker. Without one it is a global batch's
 * worth of samples, from whichever workers. */
#pragma once

#include "learn/learner.h"
#include "train/batching.h"
#include "train/exchange.h"
#include "train/instance.h"
#include "train/logbook.h"
#include "train/team_network.h"

typedef struct PdTasks PdTasks;

/* What a job goes back to when it loses its state. */
typedef struct {
    int64_t step;
    double samples;
    PdLearner *learner;
    double work_s; /* done since */
    bool is_being_saved;
    int restarts;       /* from this one */
    int64_t steps_lost; /* in those */
} PdCheckpoint;

struct PdJob {
    PdWorld *world;
    const PdJobSpec *spec;
    int index;
    PdWorker *workers;  /* by id */
    PdLearner *learner; /* NULL if the workload has none */

    /* The team: all of this is made anew when membership or routes change. */
    int members;       /* 0 while the job cannot run */
    PdWorker **member; /* this and the next three go by a member's index */
    int *id, *batch;
    int64_t *iteration;
    int64_t slowest;
    int at_slowest;
    PdTeamNetwork *network;
    PdExchange *exchange;
    PdBatching *batching;
    PdInstance *sync;
    PdTasks *tasks;

    PdTimer resume;     /* set while the workers are held */
    PdTimer review;     /* set when the team may have to change */
    PdTimer time_limit; /* set while `stop.time` would come before any step is under way */
    bool has_started, servers_lost_state;
    bool wants_new_team, is_between_teams; /* at the step's end; and now that it has come */
    int64_t formed_step;
    PdCheckpoint checkpoint;
    PdPauses pauses;
    PdLogbook logbook;

    int global;
    int64_t step, best_step;
    double step_start_s, step_resume_s, step_start_samples, step_control_s;
    double last_comm_s; /* what the last step took beyond its slowest worker */
    double epochs_begun;
    int64_t recorded_evaluations;
    double staleness_sum;
    PdJobResult result; /* the counts so far; `ended_by` is NULL while it runs */
};

/* job.c */
PdJob *pd_job_new(PdWorld *world, int index);
void pd_job_free(PdJob *job);
/* An instance whose events are recorded as the job's. */
PdInstance *pd_job_start_policy(PdJob *job, const PdPolicyChoice *choice);
/* `worker` is an id, or -1. */
void pd_job_record_event(const PdJob *job, const char *kind, int worker, double value);
/* NAN if the size of the data is unknown. */
double pd_job_epoch(const PdJob *job);
/* The caller frees its `workers` and clears its `course`. */
PdJobResult pd_job_result(const PdJob *job);

/* steps.c. Begins a step after holding the workers for `restart_s` and whatever else is due. */
void pd_job_begin_step(PdJob *job, double restart_s);
void pd_job_resume(void *data);
/* No step ends in an outage or a restart, so there a timer has to meet `stop.time`. */
void pd_job_watch_time_limit(PdJob *job);
void pd_job_meet_time_limit(void *data);
/* For exchanges. Release may end the job or begin new iterations, so it comes last. */
void pd_job_start_worker(PdJob *job, PdWorker *worker);
void pd_job_apply(PdJob *job, const PdGradient *gradients, int count);
void pd_job_release(PdJob *job, PdWorker *const *workers, int count);

/* team.c. Starts the job, answers failures, and clears up after its end. */
void pd_job_review(void *data);
void pd_job_disband(PdJob *job);
/* Marks the links that a route of the job might pass. The caller frees the marks. */
bool *pd_job_links_in_reach(const PdJob *job);
/* Whether a job without a team must go back to its checkpoint, even if all its GPUs return. */
bool pd_job_has_lost_state(const PdJob *job);

/* checkpoint.c. The pause is that of a checkpoint that is due and now begins, or 0. */
double pd_job_checkpoint_pause_s(PdJob *job);
void pd_job_save_checkpoint(PdJob *job);
/* Both go back to the checkpoint; the first counts that as a restart. */
void pd_job_restart(PdJob *job);
void pd_job_roll_back(PdJob *job);

/* milestones.c. The first note is taken whenever the metric may have met the target, and the second
 * at the end of each step. */
PdLogbook pd_job_open_logbook(const PdJobSpec *spec, double target);
void pd_job_note_target(PdJob *job);
void pd_job_note_step(PdJob *job);
void pd_job_note_end(PdJob *job, bool metric_was_due);

/* Whether the learner has been evaluated since the last step that was recorded. */
bool pd_job_has_fresh_metric(const PdJob *job);

/* stall.c. Appends who waits for what, unless the job has ended. */
void pd_job_describe_stall(const PdJob *job, GString *text);
