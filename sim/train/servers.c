/* Gradient exchange through parameter servers. A worker pulls, computes and pushes. It moves one
 * shard at a time, starting from its own, and each shard's server takes arrivals in turn. */
#include "train/hosts/hosts.h"
#include "train/tasks.h"

#include <math.h>

typedef struct Servers Servers;

/* One worker's dealings with the servers. */
typedef struct {
    Servers *servers;
    PdWorker *worker;
    int shards_moved;
    PdFlow *flow;
    PdTimer served;
    double served_s; /* when the servers will have taken all that it has pushed */
    bool has_arrived;
    PdVersion *version;
    int64_t pulled_update;
} Client;

struct Servers {
    PdExchange exchange;
    PdJob *job;
    const PdServersSpec *spec;
    double shard_bytes;
    Client *clients;
    double *busy_until_s; /* of each shard */
    int arrived;
};

static int shard_of(const Client *client)
{
    return (client->worker->index + client->shards_moved) % client->servers->spec->shards;
}

static const PdRoute *route_of(const Servers *self, const PdWorker *worker, int shard, bool pushes)
{
    int server = self->spec->vertex[shard];
    return pd_router_route(self->job->network->router, pushes ? worker->gpu : server,
                           pushes ? server : worker->gpu, shard + worker->index);
}

static void move_shard(Client *client, PdCallback arrived)
{
    const Servers *self = client->servers;
    const PdRoute *route =
        route_of(self, client->worker, shard_of(client), client->worker->activity == PD_PUSHING);
    client->flow = pd_engine_send(self->job->world->engine, route, self->shard_bytes,
                                  route->latency_s, arrived, client);
}

static void on_pulled(void *data)
{
    Client *client = data;
    client->flow = NULL;
    if (++client->shards_moved < client->servers->spec->shards) {
        move_shard(client, on_pulled);
    } else {
        pd_job_start_worker(client->servers->job, client->worker);
    }
}

static void admit(PdExchange *exchange, PdWorker *worker)
{
    Servers *self = (Servers *)exchange;
    PdLearner *learner = self->job->learner;
    Client *client = &self->clients[worker->index];
    client->version =
        learner != NULL && learner->class->hold != NULL ? learner->class->hold(learner) : NULL;
    client->pulled_update = self->job->result.updates;
    client->shards_moved = 0;
    pd_worker_switch(worker, PD_RECEIVING);
    move_shard(client, on_pulled);
}

static double service_s(const Servers *self, int shard)
{
    const PdWorld *world = self->job->world;
    double time_s = self->spec->update_s + self->shard_bytes / self->spec->update_rate;
    int node = world->graph->node[self->spec->vertex[shard]];
    return world->hosts != NULL && node >= 0 ? time_s * pd_hosts_server_slowdown(world->hosts, node)
                                             : time_s;
}

static void on_pushed(void *data)
{
    Client *client = data;
    Servers *self = client->servers;
    const PdWorld *world = self->job->world;
    double *busy_until_s = &self->busy_until_s[shard_of(client)];
    *busy_until_s = fmax(*busy_until_s, pd_now(world)) + service_s(self, shard_of(client));
    client->served_s = fmax(client->served_s, *busy_until_s);
    client->flow = NULL;
    if (++client->shards_moved < self->spec->shards) {
        move_shard(client, on_pushed);
    } else {
        pd_engine_set_timer(world->engine, &client->served, client->served_s);
    }
}

static void computed(PdExchange *exchange, PdWorker *worker)
{
    Client *client = &((Servers *)exchange)->clients[worker->index];
    client->shards_moved = 0;
    pd_worker_switch(worker, PD_PUSHING);
    move_shard(client, on_pushed);
}

static void cancel(Client *client)
{
    const PdJob *job = client->servers->job;
    if (client->flow != NULL) {
        pd_engine_cancel_flow(job->world->engine, g_steal_pointer(&client->flow));
    }
    pd_engine_cancel_timer(job->world->engine, &client->served);
    if (client->version != NULL) {
        job->learner->class->let_go(job->learner, g_steal_pointer(&client->version));
    }
}

static PdGradient take_gradient(Client *client)
{
    PdWorker *worker = client->worker;
    worker->staleness = (int)(client->servers->job->result.updates - client->pulled_update);
    return (PdGradient){worker->batch, worker->staleness, g_steal_pointer(&client->version), 1};
}

static void apply_alone(Client *client)
{
    PdJob *job = client->servers->job;
    PdGradient gradient = take_gradient(client);
    if (job->sync->hooks.sync.weigh != NULL) {
        gradient.weight = job->sync->hooks.sync.weigh(
            pd_instance_enter(job->sync), pd_tasks_view(job->tasks), client->worker->index,
            gradient.samples, gradient.staleness);
        if (pd_instance_leave(job->sync, pd_world_error(job->world)) &&
            !(gradient.weight >= 0 && isfinite(gradient.weight))) {
            pd_instance_blame(job->sync, job->step + 1, pd_world_error(job->world),
                              "a weight is finite and not negative");
        }
    }
    pd_job_apply(job, &gradient, 1);
    pd_job_release(job, &client->worker, 1);
}

static void drop(Client *client)
{
    PdJob *job = client->servers->job;
    /* One that is still pulling has not begun, but the round's samples were its to do. */
    if (client->worker->batch == 0) {
        pd_worker_close_iteration(client->worker);
        job->result.issued_samples += job->batch[client->worker->index];
        pd_worker_begin_iteration(client->worker, job->slowest, job->batch[client->worker->index]);
    }
    job->result.dropped_samples += client->worker->batch;
    cancel(client);
    pd_worker_abandon(client->worker);
}

static void apply_together(Servers *self)
{
    PdJob *job = self->job;
    g_autofree PdGradient *gradients = pd_new(PdGradient, self->arrived);
    int count = 0;
    for (Client *client = self->clients; client < self->clients + job->members; client++) {
        if (client->has_arrived) {
            gradients[count++] = take_gradient(client);
        } else {
            drop(client);
        }
        client->has_arrived = false;
    }
    self->arrived = 0;
    pd_job_apply(job, gradients, count);
    pd_job_release(job, job->member, job->members);
}

static void on_served(void *data)
{
    Client *client = data;
    Servers *self = client->servers;
    const PdJob *job = self->job;
    if (job->result.ended_by != NULL) {
        return; /* it ended at this very time */
    }
    if (job->spec->rules.staleness > 0) {
        apply_alone(client);
        return;
    }
    client->has_arrived = true;
    pd_worker_switch(client->worker, PD_WAITING);
    if (++self->arrived >= job->members - job->spec->rules.backups) {
        apply_together(self);
    }
}

static void speed_changed(PdExchange *exchange)
{
    (void)exchange;
}

static double control(PdExchange *exchange)
{
    (void)exchange;
    return 0;
}

/* What the last step added to its slowest worker's time stands in for a model of the incast. */
static double step_s(PdExchange *exchange, const PdPassCurve *curves, const int *batch)
{
    const PdJob *job = ((Servers *)exchange)->job;
    double slowest_s = 0;
    for (int i = 0; i < job->members; i++) {
        slowest_s = fmax(slowest_s, pd_compute_s(&curves[i], batch[i]));
    }
    return slowest_s + job->last_comm_s;
}

static const PdRouter *routes(PdExchange *exchange)
{
    const Servers *self = (const Servers *)exchange;
    for (int i = 0; i < self->job->members; i++) {
        for (int shard = 0; shard < self->spec->shards; shard++) {
            route_of(self, self->job->member[i], shard, true);
            route_of(self, self->job->member[i], shard, false);
        }
    }
    return self->job->network->router;
}

static void free_exchange(PdExchange *exchange)
{
    Servers *self = (Servers *)exchange;
    for (int i = 0; i < self->job->members; i++) {
        cancel(&self->clients[i]);
    }
    g_free(self->clients);
    g_free(self->busy_until_s);
    g_free(self);
}

PdExchange *pd_server_exchange_new(PdJob *job)
{
    static const PdExchangeClass class = {admit,  computed, speed_changed, control,
                                          step_s, routes,   free_exchange};
    const PdServersSpec *spec = &job->spec->servers;
    Servers *self = g_new(Servers, 1);
    *self = (Servers){.exchange = {&class},
                      .job = job,
                      .spec = spec,
                      .shard_bytes = job->spec->workload->gradient_bytes / spec->shards,
                      .clients = pd_new(Client, job->members),
                      .busy_until_s = pd_new(double, spec->shards)};
    for (int i = 0; i < job->members; i++) {
        self->clients[i] = (Client){.servers = self,
                                    .worker = job->member[i],
                                    .served = {.fire = on_served, .data = &self->clients[i]}};
    }
    return &self->exchange;
}
