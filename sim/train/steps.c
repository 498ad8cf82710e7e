/* A job's round of steps: who may start, what an update counts for, and when it all ends. */
#include "train/job.h"
#include "train/tasks.h"

#include <math.h>

enum {
    USUAL_STEPS = 100, /* for a workload that has no end of its own */
    MOST_INSTANT_STEPS = 1000000
};

static void admit_idle(PdJob *job, PdWorker *const *workers, int count)
{
    GError **error = pd_world_error(job->world);
    for (int i = 0; i < count && job->resume.slot == 0 && job->world->error == NULL; i++) {
        PdWorker *worker = workers[i];
        if (!worker->idle) {
            continue;
        }
        bool may_start = job->sync->hooks.sync.may_start(pd_instance_enter(job->sync),
                                                         pd_tasks_view(job->tasks), worker->index);
        if (!pd_instance_leave(job->sync, error) || !may_start) {
            continue;
        }
        int64_t lead = job->iteration[worker->index] - job->slowest;
        if (lead > job->spec->rules.staleness) {
            pd_instance_blame(
                job->sync, job->step + 1, error,
                "worker %d would lead by %d iterations, past the staleness of %d in its rules",
                worker->id, (int)lead, job->spec->rules.staleness);
            return;
        }
        worker->idle = false;
        job->exchange->class->admit(job->exchange, worker);
    }
}

void pd_job_resume(void *data)
{
    PdJob *job = data;
    if (job->checkpoint.is_being_saved) {
        pd_job_save_checkpoint(job);
    }
    admit_idle(job, job->member, job->members);
}

static double epoch_pause_s(PdJob *job)
{
    double epoch = floor(pd_job_epoch(job));
    if (isnan(epoch) || epoch < job->epochs_begun) {
        return 0;
    }
    job->epochs_begun = epoch + 1;
    return job->spec->workload->per_epoch_s;
}

void pd_job_begin_step(PdJob *job, double restart_s)
{
    job->step_start_s = pd_now(job->world);
    job->step_start_samples = job->result.samples;
    job->step_control_s = job->exchange->class->control(job->exchange);
    job->step_control_s += pd_batching_decide(job->batching);
    job->step_control_s += pd_tasks_assign(job->tasks);
    job->result.control_s += job->step_control_s;
    double held_until_s = job->resume.slot != 0 ? job->resume.at_s : job->step_start_s;
    double ready_s = held_until_s + job->step_control_s + restart_s + epoch_pause_s(job);
    double checkpoint_s = pd_job_checkpoint_pause_s(job);
    if (restart_s > 0) {
        pd_pauses_add(&job->pauses, PD_ON_RESTART, held_until_s, restart_s);
    }
    if (checkpoint_s > 0) {
        pd_pauses_add(&job->pauses, PD_ON_CHECKPOINT, ready_s, checkpoint_s);
    }
    job->step_resume_s = ready_s + checkpoint_s;
    pd_engine_set_timer(job->world->engine, &job->resume, job->step_resume_s);
}

void pd_job_start_worker(PdJob *job, PdWorker *worker)
{
    pd_worker_close_iteration(worker);
    job->result.issued_samples += job->batch[worker->index];
    pd_worker_begin_iteration(worker, job->iteration[worker->index], job->batch[worker->index]);
    pd_tasks_start(job->tasks, worker);
}

static void note_metric(PdJob *job)
{
    job->result.reached |=
        pd_meets_target(&job->spec->workload->learner, job->learner->metric, job->result.target);
}

void pd_job_apply(PdJob *job, const PdGradient *gradients, int count)
{
    for (int i = 0; i < count; i++) {
        job->result.samples += gradients[i].samples;
    }
    job->result.updates++;
    job->result.most_staleness = MAX(job->result.most_staleness, gradients[0].staleness);
    job->staleness_sum += gradients[0].staleness;
    if (job->learner != NULL) {
        job->learner->class->apply(job->learner, gradients, count);
        note_metric(job);
    }
}

/* The limit that the job has met, or NULL. It tells the pulse how near the nearest is. */
static const char *limit_met(const PdJob *job)
{
    const PdStop *stop = &job->spec->stop;
    const PdLearner *learner = job->learner;
    bool limited = stop->steps > 0 || stop->epochs > 0 || stop->time_s > 0;
    bool to_target = learner != NULL && (!limited || !isnan(stop->metric));
    int steps = limited || to_target ? stop->steps : USUAL_STEPS;
    const struct {
        const char *name;
        double fraction;
    } limits[] = {
        {"target", !to_target            ? 0
                   : job->result.reached ? 1
                                         : fmin(learner->fraction, 0.999)},
        {"diverged", learner != NULL && learner->diverged},
        {"steps", steps > 0 ? (double)job->step / steps : 0},
        {"epochs", stop->epochs > 0 ? pd_job_epoch(job) / stop->epochs : 0},
        {"time", stop->time_s > 0 ? (pd_now(job->world) - job->spec->start_s) / stop->time_s : 0},
        {"workload", to_target && !limited && learner->exhausted},
    };
    double fraction = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        fraction = MAX(fraction, limits[i].fraction);
        if (limits[i].fraction >= 1 - 1e-12) {
            return limits[i].name;
        }
    }
    pd_pulse_advance(job->world->pulse, fraction);
    return NULL;
}

static void record_step(PdJob *job)
{
    const PdSink *sink = job->world->sink;
    const PdLearner *learner = job->learner;
    pd_job_note_step(job);
    bool is_fresh = learner != NULL && pd_job_has_fresh_metric(job);
    job->recorded_evaluations = learner != NULL ? learner->evaluations : 0;
    if (sink->step == NULL) {
        return;
    }
    PdStepRecord record = {.job = job->index,
                           .step = job->step,
                           .start_s = job->step_start_s,
                           .end_s = pd_now(job->world),
                           .global = (int)(job->result.samples - job->step_start_samples),
                           .samples = job->result.samples,
                           .epoch = pd_job_epoch(job),
                           .metric = is_fresh ? learner->metric : NAN,
                           .loss = is_fresh ? learner->loss : NAN,
                           .gain = learner != NULL ? learner->gain : NAN,
                           .noise_scale = learner != NULL ? learner->noise_scale : NAN,
                           .control_s = job->step_control_s};
    sink->step(sink->data, &record);
}

static void end_job(PdJob *job)
{
    job->result.time_s = pd_now(job->world) - job->spec->start_s;
    bool metric_was_due = pd_job_has_fresh_metric(job);
    if (job->learner != NULL && job->learner->class->evaluate != NULL) {
        job->learner->class->evaluate(job->learner);
        note_metric(job);
    }
    pd_job_note_target(job);
    pd_job_note_end(job, metric_was_due);
}

/* The exchange that called cannot be freed under its feet, so the team changes in an event of its
 * own. Until then nobody starts. */
static void hold_for_review(PdJob *job)
{
    pd_engine_set_timer(job->world->engine, &job->review, pd_now(job->world));
    pd_engine_set_timer(job->world->engine, &job->resume, pd_now(job->world));
}

void pd_job_watch_time_limit(PdJob *job)
{
    double limit_s =
        job->spec->stop.time_s > 0 ? job->spec->start_s + job->spec->stop.time_s : INFINITY;
    double paused_until_s =
        job->members == 0 ? INFINITY : pd_pauses_end_s(&job->pauses, PD_ON_RESTART);
    bool comes_first = fmax(limit_s, pd_now(job->world)) < paused_until_s;
    pd_engine_set_timer(job->world->engine, &job->time_limit, comes_first ? limit_s : INFINITY);
}

void pd_job_meet_time_limit(void *data)
{
    PdJob *job = data;
    job->result.ended_by = "time";
    pd_pauses_end(&job->pauses, pd_now(job->world));
    if (job->members == 0 && pd_job_has_lost_state(job)) {
        pd_job_roll_back(job);
    }
    end_job(job);
    pd_engine_set_timer(job->world->engine, &job->review, pd_now(job->world));
}

static bool waits_for_a_clock_that_stands(const PdJob *job)
{
    const PdStop *stop = &job->spec->stop;
    return stop->time_s > 0 && stop->steps == 0 && stop->epochs == 0 &&
           job->step >= MOST_INSTANT_STEPS && pd_now(job->world) == job->spec->start_s;
}

static void end_step(PdJob *job)
{
    PdWorld *world = job->world;
    record_step(job);
    job->checkpoint.work_s += fmax(0, pd_now(world) - job->step_resume_s);
    job->step_resume_s = pd_now(world);
    if (job->step > job->best_step) {
        job->best_step = job->step;
        world->setbacks = 0;
    }
    if (world->pulse->stop) {
        pd_fail(pd_world_error(world), "interrupted");
    } else if (waits_for_a_clock_that_stands(job)) {
        pd_fail(pd_world_error(world), "steps take no time, so stop.time never comes; give the "
                                       "workload times, or set stop.steps");
    } else if (job->wants_new_team) {
        job->is_between_teams = true;
        hold_for_review(job);
    } else {
        pd_job_begin_step(job, 0);
    }
}

/* Returns whether the slowest worker has moved on. */
static bool count_iterations(PdJob *job, PdWorker *const *workers, int count)
{
    for (int i = 0; i < count; i++) {
        job->at_slowest -= job->iteration[workers[i]->index]++ == job->slowest;
    }
    if (job->at_slowest > 0) {
        return false;
    }
    job->slowest++;
    for (int i = 0; i < job->members; i++) {
        job->at_slowest += job->iteration[i] == job->slowest;
    }
    return true;
}

void pd_job_release(PdJob *job, PdWorker *const *workers, int count)
{
    bool slowest_moved = count_iterations(job, workers, count);
    bool ends_step = job->spec->rules.staleness == 0 ||
                     job->result.samples >= (double)(job->step + 1) * job->spec->global;
    job->step += ends_step;
    if (ends_step) {
        pd_batching_observe(job->batching);
    }
    for (int i = 0; i < count; i++) {
        pd_worker_end_iteration(workers[i]);
        /* With servers, the pull that follows still belongs to this iteration's record. */
        if (job->spec->servers.shards == 0) {
            pd_worker_close_iteration(workers[i]);
        }
    }
    job->result.ended_by = limit_met(job);
    if (job->result.ended_by != NULL) {
        job->step += !ends_step;
        end_job(job);
        record_step(job);
        hold_for_review(job);
        return;
    }
    pd_job_note_target(job);
    if (ends_step) {
        end_step(job);
    } else {
        admit_idle(job, slowest_moved ? job->member : workers,
                   slowest_moved ? job->members : count);
    }
}
