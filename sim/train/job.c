#include "train/job.h"

#include <math.h>

static void record_event(const PdJob *job, const char *source, const char *kind, int id,
                         double value)
{
    const PdSink *sink = job->world->sink;
    if (sink->event != NULL) {
        PdEventRecord record = {job->index, job->step, pd_now(job->world), source, kind, id,
                                value,      NULL};
        sink->event(sink->data, &record);
    }
}

void pd_job_record_event(const PdJob *job, const char *kind, int worker, double value)
{
    record_event(job, "job", kind, worker, value);
}

static void on_policy_event(void *data, const char *source, const char *kind, int worker,
                            double value)
{
    const PdJob *job = data;
    record_event(job, source, kind, worker >= 0 && worker < job->members ? job->id[worker] : -1,
                 value);
}

PdInstance *pd_job_start_policy(PdJob *job, const PdPolicyChoice *choice)
{
    PdInstance *instance = pd_instance_new(choice, (uint32_t)job->world->scenario->seed, job->index,
                                           job->world->pulse);
    instance->on_event = on_policy_event;
    instance->event_data = job;
    return instance;
}

PdJob *pd_job_new(PdWorld *world, int index)
{
    const PdJobSpec *spec = &g_array_index(world->scenario->jobs, PdJobSpec, index);
    const PdLearnerSpec *learner = &spec->workload->learner;
    uint32_t seed = (uint32_t)world->scenario->seed;
    int count = pd_length(spec->gpus);
    PdJob *job = g_new(PdJob, 1);
    *job = (PdJob){
        .world = world,
        .spec = spec,
        .index = index,
        .workers = pd_new(PdWorker, count),
        .member = pd_new(PdWorker *, count),
        .id = pd_new(int, count),
        .batch = pd_new(int, count),
        .iteration = pd_new(int64_t, count),
        .resume = {.fire = pd_job_resume, .data = job},
        .review = {.fire = pd_job_review, .data = job},
        .time_limit = {.fire = pd_job_meet_time_limit, .data = job},
        .global = spec->global,
        .result = {.start_s = spec->start_s,
                   .target = isnan(spec->stop.metric) ? learner->target : spec->stop.metric,
                   .alone_s = NAN},
    };
    job->logbook = pd_job_open_logbook(spec, job->result.target);
    for (int id = 0; id < count; id++) {
        pd_worker_init(&job->workers[id], job, id, g_array_index(spec->gpus, int, id));
    }
    if (learner->kind == PD_LEARNER_NOISE) {
        job->learner = pd_noise_learner_new(spec, job->result.target, seed, index);
    } else if (learner->kind != PD_LEARNER_NONE) {
        job->learner = pd_real_learner_new(spec, seed);
    }
    pd_engine_set_timer(world->engine, &job->review, spec->start_s);
    return job;
}

void pd_job_free(PdJob *job)
{
    pd_job_disband(job);
    pd_engine_cancel_timer(job->world->engine, &job->review);
    pd_engine_cancel_timer(job->world->engine, &job->time_limit);
    if (job->learner != NULL) {
        job->learner->class->free(job->learner);
    }
    if (job->checkpoint.learner != NULL) {
        job->checkpoint.learner->class->free(job->checkpoint.learner);
    }
    pd_course_clear(&job->logbook.course);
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
    return samples > 0 ? job->result.samples / samples : NAN;
}

PdJobResult pd_job_result(const PdJob *job)
{
    PdJobResult result = job->result;
    result.steps = job->step;
    result.epochs = pd_job_epoch(job);
    result.metric = job->learner != NULL ? job->learner->metric : NAN;
    result.loss = job->learner != NULL ? job->learner->loss : NAN;
    result.most_versions = job->learner != NULL ? job->learner->most_versions : 0;
    result.mean_staleness = job->staleness_sum / (double)MAX(result.updates, 1);
    result.outage_s = pd_pauses_total_s(&job->pauses, PD_ON_OUTAGE, INFINITY);
    result.restart_s = pd_pauses_total_s(&job->pauses, PD_ON_RESTART, INFINITY);
    result.checkpoint_s = pd_pauses_total_s(&job->pauses, PD_ON_CHECKPOINT, INFINITY);
    result.course = pd_course_share(&job->logbook.course);
    result.worker_count = pd_length(job->spec->gpus);
    result.workers = pd_new(PdWorkerResult, result.worker_count);
    for (int id = 0; id < result.worker_count; id++) {
        const PdWorker *worker = &job->workers[id];
        PdWorkerResult *own = &result.workers[id];
        own->gpu = worker->gpu;
        own->batch = worker->index >= 0 ? worker->last_batch : 0;
        own->origin = worker->has_left_measurements ? PD_TIMES_ESTIMATED : worker->model->origin;
        memcpy(own->spent_s, worker->total_s, sizeof own->spent_s);
    }
    return result;
}
