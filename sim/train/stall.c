/* Explains why a job cannot go on. */
#include "train/conditions.h"
#include "train/job.h"

#include <math.h>

enum {
    MOST_NAMED = 6
};

typedef enum {
    STOPPED,
    HELD,
    WAITING
} Plight;

static Plight plight_of(const PdWorker *worker)
{
    if (worker->activity == PD_COMPUTING && isinf(worker->slowdown)) {
        return STOPPED;
    }
    return worker->idle ? HELD : WAITING;
}

/* Appends the workers in one plight. Returns whether there are any. */
static bool name_workers(const PdJob *job, Plight plight, GString *text)
{
    int count = 0;
    for (int i = 0; i < job->members; i++) {
        const PdWorker *worker = job->member[i];
        if (plight_of(worker) == plight && count++ < MOST_NAMED) {
            g_string_append_printf(text, "%sworker %d (%s)", count == 1 ? "\n    " : ", ",
                                   worker->id, job->world->graph->name[worker->gpu]);
        }
    }
    if (count > MOST_NAMED) {
        g_string_append_printf(text, " and %d more", count - MOST_NAMED);
    }
    return count > 0;
}

static void describe_failures(const PdJob *job, GString *text)
{
    const PdWorld *world = job->world;
    const PdGraph *graph = world->graph;
    g_string_append(text, " all its workers wait for what has failed and does not return:");
    int count = 0;
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        if (graph->kind[vertex] <= PD_VERTEX_HOST &&
            pd_conditions_vertex_is_down(world->conditions, vertex) && count++ < MOST_NAMED) {
            g_string_append_printf(text, " %s", graph->name[vertex]);
        }
    }
    for (int link = 0, vertices = count; vertices == 0 && link < graph->links; link++) {
        if (pd_conditions_link_is_down(world->conditions, link) && count++ < MOST_NAMED) {
            g_string_append_printf(text, " %s>%s", graph->name[graph->from[link]],
                                   graph->name[graph->to[link]]);
        }
    }
    if (count == 0) {
        g_string_append(text, " a route to its servers");
    } else if (job->spec->recovery.mode == PD_RECOVER_BY_RESTART) {
        g_string_append(text, "\n    Give the failure a 'for', or set recovery.mode to shrink.");
    }
}

void pd_job_describe_stall(const PdJob *job, GString *text)
{
    if (job->result.ended_by != NULL) {
        return;
    }
    const PdGraph *graph = job->world->graph;
    int link = pd_engine_blocking_link(job->world->engine);
    g_string_append_printf(text, "\n  %s, in step %" G_GINT64_FORMAT ":", job->spec->name,
                           job->step + 1);
    if (job->members == 0) {
        describe_failures(job, text);
        return;
    }
    if (name_workers(job, STOPPED, text)) {
        g_string_append(text, ": stopped by a disturbance that never ends");
    }
    if (name_workers(job, HELD, text)) {
        g_string_append_printf(text, ": waiting for sync policy '%s' to let an iteration start",
                               job->sync->policy->name);
    }
    if (!name_workers(job, WAITING, text)) {
        return;
    }
    if (link >= 0) {
        g_string_append_printf(text, ": waiting for the link from %s to %s, which is down for good",
                               graph->name[graph->from[link]], graph->name[graph->to[link]]);
    } else {
        g_string_append(text, ": waiting for the gradients of those above");
    }
}
