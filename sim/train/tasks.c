#include "train/tasks.h"

#include <math.h>
#include <string.h>

/* Without a size from the scenario, an equal share is cut into this many tasks. */
enum {
    USUAL_TASKS = 8
};

struct PdTasks {
    PdSyncView view; /* first, so that its function finds the rest */
    PdJob *job;
    bool *open;
    int *done, *running, *queued, *incoming;
    double *started_s;
    GQueue shipments;
};

/* Samples on their way from one worker to another. */
typedef struct {
    PdTasks *tasks;
    PdMove move;
    PdFlow *flow;
    GList place;
} Shipment;

static const PdRoute *route_between(const PdJob *job, int from, int to)
{
    return pd_router_route(job->network->router, job->member[from]->gpu, job->member[to]->gpu, 0);
}

static double transfer_s(const PdSyncView *view, int from, int to, int samples)
{
    const PdJob *job = ((const PdTasks *)view)->job;
    bool are_members = MIN(from, to) >= 0 && MAX(from, to) < job->members;
    const PdRoute *route = are_members ? route_between(job, from, to) : NULL;
    if (route == NULL) {
        return INFINITY;
    }
    double bandwidth = INFINITY;
    for (int hop = 0; hop < route->hops; hop++) {
        bandwidth = fmin(bandwidth, job->network->graph.bandwidth[route->link[hop]]);
    }
    return route->latency_s + samples * job->spec->tasks.sample_bytes / bandwidth;
}

static int task_size(const PdJob *job)
{
    const PdSyncHooks *hooks = &job->sync->hooks.sync;
    if (hooks->assign == NULL && hooks->move == NULL) {
        return PD_MAX_BATCH;
    }
    int share = job->global / job->members;
    int size = job->spec->tasks.size > 0 ? MIN(job->spec->tasks.size, share) : share / USUAL_TASKS;
    return MAX(size, 1);
}

PdTasks *pd_tasks_new(PdJob *job)
{
    int members = job->members;
    PdTasks *self = g_new(PdTasks, 1);
    *self = (PdTasks){.job = job,
                      .open = pd_new(bool, members),
                      .done = pd_new(int, members),
                      .running = pd_new(int, members),
                      .queued = pd_new(int, members),
                      .incoming = pd_new(int, members),
                      .started_s = pd_new(double, members)};
    self->view = (PdSyncView){.host = &job->sync->host,
                              .workers = members,
                              .id = job->id,
                              .iteration = job->iteration,
                              .batch = job->batch,
                              .task_size = task_size(job),
                              .open = self->open,
                              .done = self->done,
                              .running = self->running,
                              .queued = self->queued,
                              .incoming = self->incoming,
                              .task_started_s = self->started_s,
                              .transfer_s = transfer_s};
    if (job->sync->hooks.sync.start != NULL) {
        job->sync->hooks.sync.start(pd_instance_enter(job->sync), pd_tasks_view(self));
        pd_instance_leave(job->sync, pd_world_error(job->world));
    }
    return self;
}

void pd_tasks_free(PdTasks *tasks)
{
    for (GList *place; (place = g_queue_pop_head_link(&tasks->shipments)) != NULL;) {
        Shipment *shipment = place->data;
        pd_engine_cancel_flow(tasks->job->world->engine, shipment->flow);
        g_free(shipment);
    }
    g_free(tasks->open);
    g_free(tasks->done);
    g_free(tasks->running);
    g_free(tasks->queued);
    g_free(tasks->incoming);
    g_free(tasks->started_s);
    g_free(tasks);
}

const PdSyncView *pd_tasks_view(PdTasks *tasks)
{
    tasks->view.now_s = pd_now(tasks->job->world);
    tasks->view.slowest = tasks->job->slowest;
    return &tasks->view;
}

/* Returns whether the batches changed. */
static bool ask_for_batches(PdTasks *self, GError **error)
{
    PdJob *job = self->job;
    g_autofree int *batch = pd_copy(job->batch, job->members);
    job->sync->hooks.sync.assign(pd_instance_enter(job->sync), pd_tasks_view(self), batch);
    if (!pd_instance_leave(job->sync, error)) {
        return false;
    }
    int64_t surplus = 0;
    bool changes = false;
    bool are_positive = true;
    for (int i = 0; i < job->members; i++) {
        surplus += (int64_t)batch[i] - job->batch[i];
        changes |= batch[i] != job->batch[i];
        are_positive &= batch[i] > 0;
    }
    if (surplus != 0 || !are_positive) {
        return pd_instance_blame(job->sync, job->step + 1, error,
                                 "batches must stay positive and keep their sum");
    }
    memcpy(job->batch, batch, (size_t)job->members * sizeof *batch);
    return changes;
}

double pd_tasks_assign(PdTasks *tasks)
{
    PdJob *job = tasks->job;
    const PdControlCosts *costs = &job->world->scenario->platform->control;
    double cost_s = 0;
    if (job->sync->hooks.sync.assign != NULL && job->world->error == NULL) {
        bool changes = ask_for_batches(tasks, &job->world->error);
        job->result.rebalances += changes;
        /* A queue of like tasks grows or shrinks without reconfiguring anything. */
        cost_s = costs->decide_s + job->members * costs->per_worker_s;
    }
    return cost_s + pd_instance_take_charge_s(job->sync);
}

/* Starts the worker's next task, or waits for one that is coming, or closes its gradient. */
static void go_on(PdTasks *self, PdWorker *worker)
{
    int i = worker->index;
    if (self->queued[i] > 0) {
        self->running[i] = MIN(self->queued[i], self->view.task_size);
        self->queued[i] -= self->running[i];
        self->started_s[i] = pd_now(self->job->world);
        pd_worker_compute(worker, self->running[i]);
    } else if (self->incoming[i] == 0) {
        self->open[i] = false;
        g_assert(self->done[i] == worker->batch);
        self->job->exchange->class->computed(self->job->exchange, worker);
    }
}

void pd_tasks_start(PdTasks *tasks, PdWorker *worker)
{
    tasks->open[worker->index] = true;
    tasks->done[worker->index] = 0;
    tasks->queued[worker->index] = worker->batch;
    go_on(tasks, worker);
}

static void on_delivery(void *data)
{
    g_autofree Shipment *shipment = data;
    PdTasks *self = shipment->tasks;
    int to = shipment->move.to;
    g_queue_unlink(&self->shipments, &shipment->place);
    self->incoming[to] -= shipment->move.samples;
    self->queued[to] += shipment->move.samples;
    if (self->running[to] == 0) {
        go_on(self, self->job->member[to]);
    }
}

static bool carry_out(PdTasks *self, PdMove move, GError **error)
{
    PdJob *job = self->job;
    if (isinf(transfer_s(&self->view, move.from, move.to, 0)) || move.from == move.to ||
        !self->open[move.to] || move.samples < 1 || move.samples > self->queued[move.from]) {
        return pd_instance_blame(
            job->sync, job->step + 1, error,
            "a move takes queued samples from one worker to another that is open");
    }
    self->queued[move.from] -= move.samples;
    self->incoming[move.to] += move.samples;
    job->member[move.from]->batch -= move.samples;
    job->member[move.to]->batch += move.samples;
    job->result.moved_samples += move.samples;
    pd_job_record_event(job, "move", job->id[move.from], job->id[move.to]);
    const PdRoute *route = route_between(job, move.from, move.to);
    Shipment *shipment = g_new(Shipment, 1);
    *shipment = (Shipment){self,
                           move,
                           pd_engine_send(job->world->engine, route,
                                          move.samples * job->spec->tasks.sample_bytes,
                                          route->latency_s, on_delivery, shipment),
                           {.data = shipment}};
    g_queue_push_tail_link(&self->shipments, &shipment->place);
    return true;
}

static void consult_policy(PdTasks *self, const PdWorker *worker, int samples)
{
    PdJob *job = self->job;
    const PdSyncHooks *hooks = &job->sync->hooks.sync;
    GError **error = pd_world_error(job->world);
    const PdSyncView *view = pd_tasks_view(self);
    if (hooks->task_done != NULL) {
        double compute_s = view->now_s - self->started_s[worker->index];
        if (job->spec->observe.noise > 0) {
            PdRandom random = {
                (uint32_t)job->world->scenario->seed, PD_DRAW_OBSERVATION, (uint64_t)worker->gpu,
                (uint64_t)worker->iteration << 24 | (uint64_t)self->done[worker->index]};
            compute_s *= pd_random_factor(&random, job->spec->observe.noise);
        }
        hooks->task_done(pd_instance_enter(job->sync), view, worker->index, samples, compute_s);
    }
    PdMove move = {0};
    while (pd_instance_leave(job->sync, error) && hooks->move != NULL &&
           hooks->move(pd_instance_enter(job->sync), view, worker->index, &move) &&
           carry_out(self, move, error)) {
    }
    pd_instance_leave(job->sync, pd_world_error(job->world));
}

void pd_tasks_computed(PdTasks *tasks, PdWorker *worker)
{
    int samples = tasks->running[worker->index];
    tasks->done[worker->index] += samples;
    tasks->running[worker->index] = 0;
    if (tasks->view.task_size < PD_MAX_BATCH || tasks->job->sync->hooks.sync.task_done != NULL) {
        consult_policy(tasks, worker, samples);
    }
    go_on(tasks, worker);
}
