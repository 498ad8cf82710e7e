#include "train/worker.h"

#include "train/disturber.h"
#include "train/hosts/hosts.h"
#include "train/job.h"

#include <math.h>
#include <string.h>

static void on_computed(void *data)
{
    PdWorker *worker = data;
    worker->work_s = 0;
    pd_worker_switch(worker, PD_WAITING);
    worker->job->exchange->class->computed(worker->job->exchange, worker);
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
        .idle = true,
        .slowdown = pd_disturber_slowdown(world->disturber, gpu),
        .timer = {.fire = on_computed, .data = worker},
        .activity_since_s = pd_now(world),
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

void pd_worker_close_iteration(PdWorker *worker, int64_t step)
{
    const PdSink *sink = worker->job->world->sink;
    pd_worker_switch(worker, PD_HELD);
    if (sink->worker != NULL) {
        const double *spent_s = worker->spent_s;
        PdWorkerRecord record = {.job = worker->job->index,
                                 .step = step,
                                 .worker = worker->id,
                                 .gpu = worker->gpu,
                                 .batch = worker->batch,
                                 .start_s = worker->started_s,
                                 .compute_s = spent_s[PD_COMPUTING],
                                 .push_s = spent_s[PD_PUSHING],
                                 .wait_s = spent_s[PD_WAITING] + spent_s[PD_HELD],
                                 .comm_s = spent_s[PD_PUSHING] + spent_s[PD_RECEIVING]};
        sink->worker(sink->data, &record);
    }
    memset(worker->spent_s, 0, sizeof worker->spent_s);
}

static void set_finish(PdWorker *worker)
{
    pd_engine_set_timer(worker->job->world->engine, &worker->timer,
                        pd_worker_time_with_left(worker, 0));
}

void pd_worker_start(PdWorker *worker, int64_t iteration, int batch)
{
    const PdJob *job = worker->job;
    const PdWorld *world = job->world;
    const PdPassCurve *curve = &worker->model->curve;
    double factor = pd_disturber_traced(world->disturber, worker->gpu, iteration);
    if (job->spec->jitter > 0) {
        PdRandom random = {(uint32_t)world->scenario->seed, PD_DRAW_JITTER, (uint64_t)worker->gpu,
                           (uint64_t)iteration};
        factor *= pd_random_factor(&random, job->spec->jitter);
    }
    pd_worker_switch(worker, PD_COMPUTING);
    worker->idle = false;
    worker->batch = batch;
    worker->started_s = pd_now(world);
    worker->work_since_s = worker->started_s;
    worker->work_s = factor * pd_compute_s(curve, batch);
    worker->last_pass_s = worker->work_s / pd_passes(curve, batch);
    worker->work_s += world->hosts != NULL ? pd_hosts_extra_work_s(world->hosts, worker) : 0;
    set_finish(worker);
}

void pd_worker_set_slowdown(PdWorker *worker, double slowdown)
{
    PdJob *job = worker->job;
    double now_s = pd_now(job->world);
    worker->work_s = fmax(0, worker->work_s - (now_s - worker->work_since_s) / worker->slowdown);
    worker->work_since_s = now_s;
    worker->slowdown = slowdown;
    if (worker->activity == PD_COMPUTING) {
        set_finish(worker);
        job->exchange->class->speed_changed(job->exchange);
    }
}
