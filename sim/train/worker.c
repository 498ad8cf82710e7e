#include "train/worker.h"

#include "train/conditions.h"
#include "train/disturber.h"
#include "train/hosts/hosts.h"
#include "train/job.h"
#include "train/tasks.h"

#include <math.h>
#include <string.h>

static void on_computed(void *data)
{
    PdWorker *worker = data;
    worker->work_s = 0;
    worker->computed_s += pd_now(worker->job->world) - worker->activity_since_s;
    pd_worker_switch(worker, PD_WAITING);
    pd_tasks_computed(worker->job->tasks, worker);
}

void pd_worker_init(PdWorker *worker, PdJob *job, int id, int gpu)
{
    const PdWorld *world = job->world;
    *worker = (PdWorker){
        .job = job,
        .id = id,
        .index = id,
        .gpu = gpu,
        .model = pd_workload_compute(job->spec->workload, world->scenario->platform->gpu_type[gpu]),
        .holds_state = true,
        .idle = true,
        .slowdown = pd_conditions_slowdown(world->conditions, gpu),
        .timer = {.fire = on_computed, .data = worker},
        .activity_since_s = job->spec->start_s,
    };
    world->worker_on[gpu] = worker;
}

void pd_worker_switch(PdWorker *worker, PdActivity activity)
{
    double now_s = pd_now(worker->job->world);
    worker->spent_s[worker->activity] += now_s - worker->activity_since_s;
    worker->total_s[worker->activity] += now_s - worker->activity_since_s;
    worker->activity = activity;
    worker->activity_since_s = now_s;
}

void pd_worker_begin_iteration(PdWorker *worker, int64_t iteration, int batch)
{
    const PdJob *job = worker->job;
    const PdWorld *world = job->world;
    worker->iteration = iteration;
    worker->batch = batch;
    worker->started_s = pd_now(world);
    worker->computed_s = 0;
    worker->factor = pd_disturber_traced(world->disturber, worker->gpu, iteration);
    if (job->spec->jitter > 0) {
        PdRandom random = {(uint32_t)world->scenario->seed, PD_DRAW_JITTER, (uint64_t)worker->gpu,
                           (uint64_t)iteration};
        worker->factor *= pd_random_factor(&random, job->spec->jitter);
    }
    /* What an iteration costs once goes before its first task. With servers, they update. */
    worker->work_s = job->spec->servers.shards == 0 ? worker->model->update_s : 0;
    worker->work_s += world->hosts != NULL ? pd_hosts_extra_work_s(world->hosts, worker) : 0;
}

static void set_finish(PdWorker *worker)
{
    pd_engine_set_timer(worker->job->world->engine, &worker->timer,
                        pd_worker_time_with_left(worker, 0));
}

void pd_worker_compute(PdWorker *worker, int samples)
{
    const PdPassCurve *curve = &worker->model->curve;
    double work_s = worker->factor * pd_compute_s(curve, samples);
    pd_worker_switch(worker, PD_COMPUTING);
    worker->work_since_s = worker->activity_since_s;
    worker->work_s += work_s;
    worker->last_pass_s = work_s / pd_passes(curve, samples);
    set_finish(worker);
}

void pd_worker_abandon(PdWorker *worker)
{
    pd_engine_cancel_timer(worker->job->world->engine, &worker->timer);
    pd_worker_switch(worker, PD_HELD);
    worker->batch = 0;
}

void pd_worker_end_iteration(PdWorker *worker)
{
    pd_worker_switch(worker, PD_HELD);
    worker->idle = true;
    worker->has_record = true;
    worker->last_batch = worker->batch;
    worker->batch = 0;
}

void pd_worker_close_iteration(PdWorker *worker)
{
    const PdSink *sink = worker->job->world->sink;
    if (!worker->has_record) {
        return;
    }
    pd_worker_switch(worker, worker->activity);
    if (sink->worker != NULL) {
        const double *spent_s = worker->spent_s;
        PdWorkerRecord record = {.job = worker->job->index,
                                 .step = worker->iteration + 1,
                                 .worker = worker->id,
                                 .gpu = worker->gpu,
                                 .batch = worker->last_batch,
                                 .start_s = worker->started_s,
                                 .compute_s = spent_s[PD_COMPUTING],
                                 .push_s = spent_s[PD_PUSHING],
                                 .wait_s = spent_s[PD_WAITING] + spent_s[PD_HELD],
                                 .comm_s = spent_s[PD_PUSHING] + spent_s[PD_RECEIVING],
                                 .staleness = worker->staleness};
        sink->worker(sink->data, &record);
    }
    worker->has_record = false;
    memset(worker->spent_s, 0, sizeof worker->spent_s);
}

void pd_worker_set_slowdown(PdWorker *worker, double slowdown)
{
    PdJob *job = worker->job;
    double now_s = pd_now(job->world);
    bool is_computing = worker->activity == PD_COMPUTING;
    if (is_computing) {
        worker->work_s =
            fmax(0, worker->work_s - (now_s - worker->work_since_s) / worker->slowdown);
        worker->work_since_s = now_s;
    }
    worker->slowdown = slowdown;
    if (is_computing) {
        set_finish(worker);
        job->exchange->class->speed_changed(job->exchange);
    }
}
