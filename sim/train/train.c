#include "train/train.h"

#include "base/quantity.h"
#include "train/conditions.h"
#include "train/disturber.h"
#include "train/hosts/hosts.h"
#include "train/job.h"

enum {
    MOST_SETBACKS = 10000
};

static void report_stall(PdWorld *world)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "the run cannot go on at %s",
                    pd_quantity_text(pd_now(world), PD_SECONDS).text);
    if (world->setbacks > MOST_SETBACKS) {
        g_string_append_printf(text,
                               ": %d failures came without any job getting further; checkpoint "
                               "more often, or make them rarer",
                               MOST_SETBACKS);
    }
    for (guint i = 0; world->setbacks <= MOST_SETBACKS && i < world->jobs->len; i++) {
        pd_job_describe_stall(world->jobs->pdata[i], text);
    }
    pd_fail(&world->error, "%s", text->str);
    g_string_free(text, TRUE);
}

static void clear_result(void *data)
{
    PdJobResult *result = data;
    pd_course_clear(&result->course);
    g_free(result->workers);
}

void pd_results_free(PdResults *results)
{
    if (results != NULL) {
        g_array_unref(results->jobs);
        g_array_unref(results->figures);
        g_free(results);
    }
}

static PdResults *collect_results(const PdWorld *world)
{
    PdResults *results = g_new(PdResults, 1);
    *results = (PdResults){pd_array_new(PdJobResult), pd_array_new(PdClusterFigure)};
    g_array_set_clear_func(results->jobs, clear_result);
    for (guint i = 0; i < world->jobs->len; i++) {
        PdJobResult result = pd_job_result(world->jobs->pdata[i]);
        g_array_append_val(results->jobs, result);
    }
    if (world->hosts != NULL) {
        pd_hosts_report(world->hosts, results->figures);
    }
    return results;
}

/* Runs one job, or all if `only` is -1. */
static PdResults *run_jobs(const PdScenario *scenario, int only, const PdSink *sink, PdPulse *pulse,
                           GError **error)
{
    const PdGraph *graph = pd_platform_graph(scenario->platform);
    g_autoptr(PdRouter) router = pd_router_new(graph);
    g_autoptr(PdEngine) engine = pd_engine_new(graph, scenario->exact);
    g_autofree PdWorker **worker_on = pd_new(PdWorker *, graph->gpus);
    PdWorld world = {.scenario = scenario,
                     .graph = graph,
                     .sink = sink,
                     .pulse = pulse,
                     .engine = engine,
                     .router = router,
                     .jobs = g_ptr_array_new_with_free_func((GDestroyNotify)pd_job_free),
                     .worker_on = worker_on};
    world.conditions = pd_conditions_new(&world);
    world.disturber = pd_disturber_new(&world);
    world.hosts = scenario->hosts != NULL ? pd_hosts_new(&world) : NULL;
    for (int i = 0; i < pd_length(scenario->jobs); i++) {
        if (only < 0 || i == only) {
            g_ptr_array_add(world.jobs, pd_job_new(&world, i));
            world.unfinished++;
        }
    }
    while (world.unfinished > 0 && world.error == NULL) {
        if (!pd_engine_step(engine) || world.setbacks > MOST_SETBACKS) {
            report_stall(&world);
        }
    }
    PdResults *results = world.error == NULL ? collect_results(&world) : NULL;
    if (world.error != NULL) {
        g_propagate_error(error, world.error);
    }
    g_ptr_array_unref(world.jobs);
    g_clear_pointer(&world.hosts, pd_hosts_free);
    pd_disturber_free(world.disturber);
    pd_conditions_free(world.conditions);
    return results;
}

PdResults *pd_train(const PdScenario *scenario, const PdSink *sink, PdPulse *pulse, GError **error)
{
    g_autoptr(PdResults) results = run_jobs(scenario, -1, sink, pulse, error);
    if (results != NULL && scenario->lists_jobs && scenario->jobs->len == 1) {
        PdJobResult *only = &g_array_index(results->jobs, PdJobResult, 0);
        only->alone_s = only->time_s;
        return g_steal_pointer(&results);
    }
    for (int i = 0; results != NULL && scenario->lists_jobs && i < pd_length(scenario->jobs); i++) {
        /* Alone, a job may meet other failures and never end. That leaves its slowdown unknown. */
        g_autoptr(PdResults) alone = run_jobs(scenario, i, &(PdSink){0}, pulse, NULL);
        if (pulse->stop) {
            pd_fail(error, "interrupted");
            return NULL;
        }
        if (alone != NULL) {
            g_array_index(results->jobs, PdJobResult, i).alone_s =
                g_array_index(alone->jobs, PdJobResult, 0).time_s;
        }
    }
    return g_steal_pointer(&results);
}
