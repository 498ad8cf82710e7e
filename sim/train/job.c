#include "train/job.h"

#include <math.h>

/* For a workload that has no end of its own. */
enum {
    USUAL_STEPS = 100
};

static void record_event(void *data, const char *source, const char *kind, int worker, double value)
{
    const PdJob *job = data;
    const PdSink *sink = job->world->sink;
    if (sink->event != NULL) {
        int id = worker >= 0 && worker < job->members ? job->id[worker] : -1;
        PdEventRecord record = {job->index, job->step, pd_now(job->world), source, kind, id,
                                value,      NULL};
        sink->event(sink->data, &record);
    }
}

PdInstance *pd_job_start_policy(PdJob *job, const PdPolicyChoice *choice)
{
    PdInstance *instance = pd_instance_new(choice, (uint32_t)job->world->scenario->seed, job->index,
                                           job->world->pulse);
    instance->on_event = record_event;
    instance->event_data = job;
    return instance;
}

static PdSyncView sync_view(const PdJob *job)
{
    return (PdSyncView){.host = &job->sync->host,
                        .workers = job->members,
                        .id = job->id,
                        .now_s = pd_now(job->world),
                        .iteration = job->iteration,
                        .slowest = job->step};
}

static void admit_idle(PdJob *job, PdWorker *const *workers, int count)
{
    PdSyncView view = sync_view(job);
    for (int i = 0; i < count && job->resume.slot == 0; i++) {
        if (!workers[i]->idle) {
            continue;
        }
        bool may_start =
            job->sync->hooks.sync.may_start(pd_instance_enter(job->sync), &view, workers[i]->index);
        if (!pd_instance_leave(job->sync, pd_world_error(job->world))) {
            return;
        }
        if (may_start) {
            workers[i]->idle = false;
            job->exchange->class->admit(job->exchange, workers[i]);
        }
    }
}

static void on_resume(void *data)
{
    PdJob *job = data;
    admit_idle(job, job->member, job->members);
}

static void begin_step(PdJob *job)
{
    job->step_start_s = pd_now(job->world);
    job->step_start_samples = job->samples;
    job->step_control_s = job->exchange->class->control(job->exchange);
    job->step_control_s += pd_batching_decide(job->batching) + job->sync->charged_s;
    job->sync->charged_s = 0;
    job->control_s += job->step_control_s;
    pd_engine_set_timer(job->world->engine, &job->resume, job->step_start_s + job->step_control_s);
}

static void on_start(void *data)
{
    PdJob *job = data;
    job->resume.fire = on_resume;
    if (job->sync->hooks.sync.start != NULL) {
        PdSyncView view = sync_view(job);
        job->sync->hooks.sync.start(pd_instance_enter(job->sync), &view);
    }
    if (pd_instance_leave(job->sync, pd_world_error(job->world))) {
        begin_step(job);
    }
}

PdJob *pd_job_new(PdWorld *world, int index)
{
    const PdJobSpec *spec = &g_array_index(world->scenario->jobs, PdJobSpec, index);
    const PdLearnerSpec *learner = &spec->workload->learner;
    int count = pd_length(spec->gpus);
    PdJob *job = g_new(PdJob, 1);
    *job = (PdJob){.world = world,
                   .spec = spec,
                   .index = index,
                   .workers = pd_new(PdWorker, count),
                   .members = count,
                   .member = pd_new(PdWorker *, count),
                   .id = pd_ints_counting(count),
                   .batch = pd_new(int, count),
                   .iteration = pd_new(int64_t, count),
                   .at_step = count,
                   .resume = {.fire = on_start, .data = job},
                   .target = isnan(spec->stop.metric) ? learner->target : spec->stop.metric};
    for (int id = 0; id < count; id++) {
        job->member[id] = &job->workers[id];
        pd_worker_init(job->member[id], job, id, g_array_index(spec->gpus, int, id));
    }
    if (learner->kind == PD_LEARNER_NOISE) {
        job->learner =
            pd_noise_learner_new(learner, job->target, (uint32_t)world->scenario->seed, index);
    }
    job->sync = pd_job_start_policy(job, &spec->sync);
    job->exchange = pd_allreduce_exchange_new(job);
    job->batching = pd_batching_new(job, spec->global);
    pd_engine_set_timer(world->engine, &job->resume, 0);
    return job;
}

void pd_job_free(PdJob *job)
{
    for (int i = 0; i < job->members; i++) {
        pd_engine_cancel_timer(job->world->engine, &job->member[i]->timer);
    }
    pd_engine_cancel_timer(job->world->engine, &job->resume);
    job->exchange->class->free(job->exchange);
    pd_batching_free(job->batching);
    pd_instance_free(job->sync);
    if (job->learner != NULL) {
        job->learner->class->free(job->learner);
    }
    g_free(job->workers);
    g_free(job->member);
    g_free(job->id);
    g_free(job->batch);
    g_free(job->iteration);
    g_free(job);
}

double pd_job_epoch(const PdJob *job)
{
    double samples = job->spec->workload->samples;
    return samples > 0 ? job->samples / samples : NAN;
}

void pd_job_start_worker(PdJob *job, PdWorker *worker)
{
    pd_worker_start(worker, job->iteration[worker->index], job->batch[worker->index]);
}

void pd_job_apply(PdJob *job, const PdGradient *gradients, int count)
{
    for (int i = 0; i < count; i++) {
        job->samples += gradients[i].samples;
    }
    if (job->learner != NULL) {
        job->learner->class->apply(job->learner, gradients, count);
        job->reached |=
            pd_meets_target(&job->spec->workload->learner, job->learner->metric, job->target);
    }
}

/* The limit that the job has met, or NULL. `fraction` is how near the nearest is. */
static const char *limit_met(const PdJob *job, double *fraction)
{
    const PdStop *stop = &job->spec->stop;
    bool limited = stop->steps > 0 || stop->epochs > 0 || stop->time_s > 0;
    bool to_target = job->learner != NULL && (!limited || !isnan(stop->metric));
    int steps = limited || to_target ? stop->steps : USUAL_STEPS;
    const struct {
        const char *name;
        double fraction;
    } limits[] = {
        {"target", !to_target     ? 0
                   : job->reached ? 1
                                  : fmin(job->learner->fraction, 0.999)},
        {"steps", steps > 0 ? (double)job->step / steps : 0},
        {"epochs", stop->epochs > 0 ? pd_job_epoch(job) / stop->epochs : 0},
        {"time", stop->time_s > 0 ? (pd_now(job->world) - job->start_s) / stop->time_s : 0},
        {"workload", to_target && !limited && job->learner->exhausted},
    };
    *fraction = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        *fraction = MAX(*fraction, limits[i].fraction);
        if (limits[i].fraction >= 1 - 1e-12) {
            return limits[i].name;
        }
    }
    return NULL;
}

static void record_step(const PdJob *job)
{
    const PdSink *sink = job->world->sink;
    const PdLearner *learner = job->learner;
    if (sink->step == NULL) {
        return;
    }
    PdStepRecord record = {.job = job->index,
                           .step = job->step,
                           .start_s = job->step_start_s,
                           .end_s = pd_now(job->world),
                           .global = (int)(job->samples - job->step_start_samples),
                           .samples = job->samples,
                           .epoch = pd_job_epoch(job),
                           .metric = learner != NULL ? learner->metric : NAN,
                           .loss = learner != NULL ? learner->loss : NAN,
                           .gain = learner != NULL ? learner->gain : NAN,
                           .noise_scale = learner != NULL ? learner->noise_scale : NAN,
                           .control_s = job->step_control_s};
    sink->step(sink->data, &record);
}

static void end_step(PdJob *job)
{
    PdWorld *world = job->world;
    double fraction = 0;
    record_step(job);
    job->ended_by = limit_met(job, &fraction);
    pd_pulse_advance(world->pulse, fraction);
    if (world->pulse->stop) {
        pd_fail(pd_world_error(world), "interrupted");
    } else if (job->ended_by != NULL) {
        job->end_s = pd_now(world);
        world->unfinished--;
    } else {
        begin_step(job);
    }
}

void pd_job_release(PdJob *job, PdWorker *const *workers, int count)
{
    for (int i = 0; i < count; i++) {
        job->at_step -= job->iteration[workers[i]->index]++ == job->step;
        workers[i]->idle = true;
    }
    bool steps = job->at_step == 0;
    if (steps) {
        job->step++;
        for (int i = 0; i < job->members; i++) {
            job->at_step += job->iteration[i] == job->step;
        }
        pd_batching_observe(job->batching);
    }
    for (int i = 0; i < count; i++) {
        pd_worker_close_iteration(workers[i], job->iteration[workers[i]->index]);
    }
    if (steps) {
        end_step(job);
    } else {
        admit_idle(job, workers, count);
    }
}

PdJobResult pd_job_result(const PdJob *job)
{
    int count = pd_length(job->spec->gpus);
    PdJobResult result = {.time_s = job->end_s - job->start_s,
                          .steps = job->step,
                          .rebalances = job->rebalances,
                          .samples = job->samples,
                          .epochs = pd_job_epoch(job),
                          .metric = job->learner != NULL ? job->learner->metric : NAN,
                          .target = job->target,
                          .reached = job->reached,
                          .ended_by = job->ended_by,
                          .control_s = job->control_s,
                          .worker_count = count,
                          .workers = pd_new(PdWorkerResult, count)};
    for (int id = 0; id < count; id++) {
        const PdWorker *worker = &job->workers[id];
        const double *total_s = worker->total_s;
        result.workers[id] = (PdWorkerResult){worker->gpu, worker->batch, total_s[PD_COMPUTING],
                                              total_s[PD_PUSHING] + total_s[PD_RECEIVING],
                                              total_s[PD_WAITING] + total_s[PD_HELD]};
    }
    return result;
}
