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

/* Adds the time since the last switch to `sums_s`. */
static void add_present_activity(const PdWorker *worker, double now_s, double sums_s[PD_ACCOUNTS])
{
    static const PdAccount accounts[] = {[PD_HELD] = PD_ON_WAITING,
                                         [PD_COMPUTING] = PD_ON_COMPUTE,
                                         [PD_PUSHING] = PD_ON_COMMUNICATION,
                                         [PD_WAITING] = PD_ON_WAITING,
                                         [PD_RECEIVING] = PD_ON_COMMUNICATION};
    double passed_s = now_s - worker->activity_since_s;
    if (worker->index < 0) {
        sums_s[PD_ON_OUTAGE] += passed_s;
        return;
    }
    for (int i = 0; worker->activity == PD_HELD && passed_s > 0 && i < PD_PAUSE_KINDS; i++) {
        PdAccount kind = (PdAccount)(PD_FIRST_PAUSE + i);
        double paused_s =
            pd_pauses_total_s(&worker->job->pauses, kind, now_s) - worker->paused_before_s[i];
        paused_s = MIN(paused_s, passed_s);
        sums_s[kind] += paused_s;
        passed_s -= paused_s;
    }
    sums_s[accounts[worker->activity]] += passed_s;
}

void pd_worker_switch(PdWorker *worker, PdActivity activity)
{
    double now_s = pd_now(worker->job->world);
    add_present_activity(worker, now_s, worker->spent_s);
    add_present_activity(worker, now_s, worker->total_s);
    if (worker->activity == PD_PUSHING) {
        worker->pushed_s += now_s - worker->activity_since_s;
    }
    worker->activity = activity;
    worker->activity_since_s = now_s;
    for (int i = 0; activity == PD_HELD && i < PD_PAUSE_KINDS; i++) {
        worker->paused_before_s[i] =
            pd_pauses_total_s(&worker->job->pauses, (PdAccount)(PD_FIRST_PAUSE + i), now_s);
    }
}

void pd_worker_add_accounts(const PdWorker *worker, double sums_s[PD_ACCOUNTS])
{
    for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
        sums_s[account] += worker->total_s[account];
    }
    add_present_activity(worker, pd_now(worker->job->world), sums_s);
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
    worker->has_left_measurements |= !pd_compute_is_within_measurements(worker->model, samples);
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
                                 .compute_s = spent_s[PD_ON_COMPUTE],
                                 .push_s = worker->pushed_s,
                                 .wait_s = spent_s[PD_ON_WAITING],
                                 .comm_s = spent_s[PD_ON_COMMUNICATION],
                                 .outage_s = spent_s[PD_ON_OUTAGE],
                                 .restart_s = spent_s[PD_ON_RESTART],
                                 .checkpoint_s = spent_s[PD_ON_CHECKPOINT],
                                 .staleness = worker->staleness};
        sink->worker(sink->data, &record);
    }
    worker->has_record = false;
    worker->pushed_s = 0;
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
