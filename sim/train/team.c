/* A job's membership: forming its team, and answering failures and returns. */
#include "train/conditions.h"
#include "train/hosts/hosts.h"
#include "train/job.h"
#include "train/tasks.h"

#include <math.h>

static int worker_count(const PdJob *job)
{
    return pd_length(job->spec->gpus);
}

void pd_job_disband(PdJob *job)
{
    if (job->members == 0) {
        return;
    }
    double *unapplied =
        job->result.ended_by != NULL ? &job->result.unfinished_samples : &job->result.lost_samples;
    for (int i = 0; i < job->members; i++) {
        PdWorker *worker = job->member[i];
        *unapplied += worker->batch;
        job->global = (i > 0 ? job->global : 0) + job->batch[i];
        pd_worker_abandon(worker);
        pd_worker_close_iteration(worker);
        worker->idle = true;
    }
    pd_engine_cancel_timer(job->world->engine, &job->resume);
    job->checkpoint.is_being_saved = false;
    pd_pauses_end(&job->pauses, pd_now(job->world));
    job->exchange->class->free(job->exchange);
    pd_tasks_free(job->tasks);
    pd_batching_free(job->batching);
    pd_instance_free(job->sync);
    pd_team_network_free(job->network);
    job->members = 0;
}

static bool reaches_servers(const PdJob *job, const bool *joined)
{
    const PdServersSpec *servers = &job->spec->servers;
    for (int shard = 0; shard < servers->shards; shard++) {
        if (!joined[servers->vertex[shard]]) {
            return false;
        }
    }
    return true;
}

/* Marks the largest set of workers that are up and can reach each other and the servers; among
 * equals, the first that still has the parameters. Returns how many they are. */
static int find_usable(const PdJob *job, PdRouter *router, bool *usable)
{
    g_autofree bool *grouped = pd_new(bool, worker_count(job));
    int best = 0;
    bool best_has_state = false;
    for (int pivot = 0; worker_count(job) - pivot >= MAX(best + best_has_state, 1); pivot++) {
        int gpu = job->workers[pivot].gpu;
        if (grouped[pivot] || pd_conditions_vertex_is_down(job->world->conditions, gpu)) {
            continue;
        }
        g_autofree bool *joined = pd_router_joined_with(router, gpu);
        int count = 0;
        bool has_state = false;
        for (int id = 0; id < worker_count(job); id++) {
            bool is_joined = joined[job->workers[id].gpu];
            grouped[id] |= is_joined;
            count += is_joined;
            has_state |= is_joined && job->workers[id].holds_state;
        }
        if (count + (has_state && !best_has_state) > best && reaches_servers(job, joined)) {
            for (int id = 0; id < worker_count(job); id++) {
                usable[id] = joined[job->workers[id].gpu];
            }
            best = count;
            best_has_state = has_state;
        }
    }
    return best;
}

/* Whether the job's parameters died with the GPUs or servers that held them. With no
 * `usable`, all workers are. */
static bool has_lost_state(const PdJob *job, const bool *usable)
{
    int holders = 0;
    for (int id = 0; id < worker_count(job); id++) {
        holders += (usable == NULL || usable[id]) && job->workers[id].holds_state;
    }
    if (job->spec->recovery.mode == PD_RECOVER_BY_RESTART) {
        return job->servers_lost_state || holders < worker_count(job);
    }
    return job->spec->servers.shards > 0 ? job->servers_lost_state : holders == 0;
}

bool pd_job_has_lost_state(const PdJob *job)
{
    return has_lost_state(job, NULL);
}

/* Takes ownership of `network`. */
static void form_team(PdJob *job, PdTeamNetwork *network, const bool *usable)
{
    const PdJobSpec *spec = job->spec;
    pd_pauses_end(&job->pauses, pd_now(job->world));
    bool restarts = has_lost_state(job, usable);
    if (restarts) {
        pd_job_restart(job);
    }
    bool resizes = false;
    bool is_first = job->result.issued_samples == 0;
    for (int id = 0; id < worker_count(job); id++) {
        PdWorker *worker = &job->workers[id];
        pd_worker_switch(worker, PD_HELD);
        resizes |=
            usable[id] != (worker->index >= 0) || (usable[id] && !worker->holds_state && !restarts);
        worker->holds_state = usable[id];
        worker->index = usable[id] ? job->members++ : -1;
        if (usable[id]) {
            job->member[worker->index] = worker;
            job->id[worker->index] = id;
            job->iteration[worker->index] = job->step;
        }
    }
    if (resizes) {
        pd_job_record_event(job, "resize", -1, job->members);
        job->result.resizes++;
    }
    job->servers_lost_state = false;
    job->wants_new_team = false;
    job->formed_step = job->step;
    job->slowest = job->step;
    job->at_slowest = job->members;
    job->network = network;
    job->sync = pd_job_start_policy(job, &spec->sync);
    job->exchange =
        spec->servers.shards > 0 ? pd_server_exchange_new(job) : pd_allreduce_exchange_new(job);
    job->batching = pd_batching_new(job, MAX(job->global, job->members));
    job->tasks = pd_tasks_new(job);
    pd_job_begin_step(job, (restarts || resizes) && !is_first ? spec->recovery.restart_s : 0);
}

static void note_casualties(PdJob *job)
{
    const PdConditions *conditions = job->world->conditions;
    for (int id = 0; id < worker_count(job); id++) {
        job->workers[id].holds_state &=
            !pd_conditions_vertex_is_down(conditions, job->workers[id].gpu);
    }
    for (int shard = 0; shard < job->spec->servers.shards; shard++) {
        job->servers_lost_state |=
            pd_conditions_vertex_is_down(conditions, job->spec->servers.vertex[shard]);
    }
}

/* Marks what no route of the job would pass: others' GPUs that do not forward, and nodes that hold
 * nothing of the job and are joined to the rest by switches alone. */
static bool *find_foreign_vertices(const PdJob *job)
{
    const PdGraph *graph = job->world->graph;
    g_autofree bool *is_own = pd_new(bool, graph->vertices);
    for (int id = 0; id < worker_count(job); id++) {
        is_own[job->workers[id].gpu] = true;
    }
    for (int shard = 0; shard < job->spec->servers.shards; shard++) {
        is_own[job->spec->servers.vertex[shard]] = true;
    }
    g_autofree bool *may_be_passed = pd_new(bool, graph->nodes);
    for (int link = 0; link < graph->links; link++) {
        int near = graph->node[graph->from[link]];
        int far = graph->node[graph->to[link]];
        if (near >= 0) {
            may_be_passed[near] |= is_own[graph->from[link]] || (far >= 0 && far != near);
        }
    }
    bool *is_foreign = pd_new(bool, graph->vertices);
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        int node = graph->node[vertex];
        is_foreign[vertex] = (node >= 0 && !may_be_passed[node]) ||
                             (vertex < graph->gpus && !is_own[vertex] && !graph->forwards[vertex]);
    }
    return is_foreign;
}

bool *pd_job_links_in_reach(const PdJob *job)
{
    const PdGraph *graph = job->world->graph;
    g_autofree bool *is_foreign = find_foreign_vertices(job);
    bool *is_in_reach = pd_new(bool, graph->links);
    for (int link = 0; link < graph->links; link++) {
        is_in_reach[link] = !is_foreign[graph->from[link]] && !is_foreign[graph->to[link]];
    }
    return is_in_reach;
}

/* Whether the team must stop now. If it only could be better, it notes that for the step's end. */
static bool is_broken(PdJob *job, const bool *usable)
{
    bool is_broken = false;
    for (int id = 0; id < worker_count(job); id++) {
        bool is_member = job->workers[id].index >= 0;
        is_broken |= is_member && !usable[id];
        job->wants_new_team |= !is_member && usable[id];
    }
    if (is_broken) {
        return true;
    }
    /* The routes are found before the team's network hears of the failure. */
    g_autofree bool *is_used = pd_router_links_used(job->exchange->class->routes(job->exchange));
    g_autofree bool *is_in_reach = pd_job_links_in_reach(job);
    for (int link = 0; link < job->world->graph->links; link++) {
        PdLinkNews news = pd_team_network_refresh(job->network, job->world, link);
        is_broken |= news == PD_LINK_LOST && is_used[link];
        job->wants_new_team |= news == PD_LINK_RETURNED && is_in_reach[link];
    }
    return is_broken;
}

static void tell_hosts(const PdJob *job, bool is_running)
{
    if (job->world->hosts != NULL) {
        pd_hosts_set_running(job->world->hosts, job->spec, is_running);
    }
}

static void close_accounts(PdJob *job)
{
    pd_job_disband(job);
    for (int id = 0; id < worker_count(job); id++) {
        pd_worker_switch(&job->workers[id], PD_HELD);
    }
    tell_hosts(job, false);
    job->world->unfinished--;
}

/* It lasts until a team is formed, which may be at once. */
static void begin_outage(PdJob *job)
{
    pd_pauses_add(&job->pauses, PD_ON_OUTAGE, pd_now(job->world), INFINITY);
}

void pd_job_review(void *data)
{
    PdJob *job = data;
    if (job->result.ended_by != NULL) {
        close_accounts(job);
        return;
    }
    if (!job->has_started) {
        job->has_started = true;
        tell_hosts(job, true);
        pd_job_save_checkpoint(job);
        begin_outage(job);
    }
    if (job->result.issued_samples > 0) {
        note_casualties(job);
    }
    g_autofree bool *usable = pd_new(bool, worker_count(job));
    g_autoptr(PdTeamNetwork) network = pd_team_network_new(job->world);
    int count = find_usable(job, network->router, usable);
    if (job->members > 0 && (is_broken(job, usable) || job->is_between_teams)) {
        job->result.lost_s += fmax(0, pd_now(job->world) - job->step_resume_s);
        pd_job_disband(job);
        begin_outage(job);
    }
    job->is_between_teams = false;
    int needed = job->spec->recovery.mode == PD_RECOVER_BY_RESTART ? worker_count(job) : 1;
    if (job->members == 0 && count >= needed) {
        form_team(job, g_steal_pointer(&network), usable);
    }
    pd_job_watch_time_limit(job);
}
