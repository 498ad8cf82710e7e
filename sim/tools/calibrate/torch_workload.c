#include "tools/calibrate/torch_workload.h"

#include "io/json.h"
#include "io/paths.h"
#include "learn/torch_process.h"

#include <string.h>

/* For loading the program, and for all the passes at one batch. */
static const double timeout_s = 3600;

/* A net that normalises over its batch cannot train on one sample. */
enum {
    SMALLEST_BATCH = 2
};

typedef struct {
    PdNode *points; /* [batch, time] */
    int largest_batch;
    double backward; /* its share of a pass at that batch */
} Timings;

static bool check_request(const PdTorchRequest *request, GError **error)
{
    if (!g_file_test(request->program, G_FILE_TEST_IS_REGULAR)) {
        return pd_refuse(error, "there is no file at %s", request->program);
    }
    for (const char *const *option = request->options; *option != NULL; option++) {
        const char *sign = strchr(*option, '=');
        if (sign == NULL || sign == *option) {
            return pd_refuse(error, "--option takes NAME=VALUE, not '%s'", *option);
        }
    }
    return true;
}

static json_t *ask_at_batch(PdTorchProcess *process, const char *kind, int batch, int repeats)
{
    return pd_torch_process_ask(
        process, json_pack("{ss si si}", "do", kind, "batch", batch, "repeats", repeats));
}

static void time_batches(PdTorchProcess *process, const PdTorchRequest *request, Timings *timings)
{
    int batch = SMALLEST_BATCH;
    while (timings->largest_batch < request->largest_batch) {
        json_auto_t *answer = ask_at_batch(process, "time", batch, request->repeats);
        if (answer == NULL || json_is_true(json_object_get(answer, "out_of_memory"))) {
            return;
        }
        double pass_s = pd_json_get(answer, "pass_s");
        PdNode *point = pd_node_append(timings->points, pd_node_new(PD_NODE_LIST));
        pd_node_append(point, pd_node_new_text("%d", batch));
        pd_node_append(point, pd_node_new_text("%.4fms", 1000 * pass_s));
        timings->largest_batch = batch;
        timings->backward = pd_json_get(answer, "backward_s") / pass_s;
        batch = MIN(2 * batch, request->largest_batch);
    }
}

static void add_gradient(PdNode *workload, const json_t *buckets)
{
    PdNode *list = pd_node_new(PD_NODE_LIST);
    double total_bytes = 0;
    for (size_t i = 0; i < json_array_size(buckets); i++) {
        const json_t *found = json_array_get(buckets, i);
        PdNode *bucket = pd_node_append(list, pd_node_new(PD_NODE_MAP));
        pd_node_set(bucket, "size", pd_node_new_text("%.0fB", pd_json_get(found, "bytes")));
        pd_node_set(bucket, "ready", pd_node_new_text("%.3f", pd_json_get(found, "ready")));
        total_bytes += pd_json_get(found, "bytes");
    }
    pd_node_set(workload, "gradient", pd_node_new_text("%.0fB", total_bytes));
    pd_node_comment(pd_node_set(workload, "buckets", list),
                    "as DistributedDataParallel makes them");
}

static PdNode *learner_block(const PdTorchRequest *request)
{
    g_autofree char *folder = pd_path_resolve(request->folder);
    g_autofree char *program = pd_path_resolve(request->program);
    g_autofree char *relative = pd_path_relative(folder, program);
    PdNode *learner = pd_node_new(PD_NODE_MAP);
    pd_node_set(learner, "kind", pd_node_new_text("torch"));
    pd_node_set(learner, "program", pd_node_new_text("%s", relative));
    if (request->options[0] != NULL) {
        PdNode *options = pd_node_set(learner, "options", pd_node_new(PD_NODE_MAP));
        for (const char *const *option = request->options; *option != NULL; option++) {
            g_auto(GStrv) halves = g_strsplit(*option, "=", 2);
            pd_node_set(options, halves[0], pd_node_new_text("%s", halves[1]));
        }
    }
    return pd_node_comment(learner, "add its `target`, and `metric` unless that is accuracy");
}

static PdNode *workload_of(const PdTorchRequest *request, const json_t *facts,
                           const Timings *timings, int samples)
{
    const char *device = pd_json_get_text(facts, "device");
    PdNode *workload = pd_node_new(PD_NODE_MAP);
    pd_node_set(workload, "version", pd_node_new_text("1"));
    pd_node_set(workload, "source",
                pd_node_new_text("Timed on %s with PyTorch %s, as medians of %d passes", device,
                                 pd_json_get_text(facts, "torch"), request->repeats));
    add_gradient(workload, json_object_get(facts, "buckets"));
    pd_node_comment(pd_node_set(workload, "backward", pd_node_new_text("%.3f", timings->backward)),
                    "at a batch of %d", timings->largest_batch);
    pd_node_set(workload, "samples", pd_node_new_text("%d", samples));
    g_autofree char *own_type = g_strdelimit(g_ascii_strdown(device, -1), " .", '-');
    PdNode *compute = pd_node_set(workload, "compute", pd_node_new(PD_NODE_MAP));
    PdNode *times = pd_node_set(compute, request->gpu_type != NULL ? request->gpu_type : own_type,
                                pd_node_new(PD_NODE_MAP));
    pd_node_set(times, "measured", pd_node_copy(timings->points));
    pd_node_set(workload, "learner", learner_block(request));
    return workload;
}

PdNode *pd_torch_workload_draft(const PdTorchRequest *request, GError **error)
{
    if (!check_request(request, error)) {
        return NULL;
    }
    PdTorchSpec spec = {.program = request->program,
                        .device = request->device,
                        .options = (char **)request->options,
                        .threads = request->threads,
                        .timeout_s = timeout_s,
                        .start_timeout_s = timeout_s};
    g_autoptr(PdTorchProcess) process = pd_torch_process_start(&spec, 1);
    g_autoptr(PdNode) points = pd_node_new(PD_NODE_LIST);
    Timings timings = {.points = points};
    time_batches(process, request, &timings);
    if (timings.largest_batch == 0) {
        pd_torch_process_fail(process, "runs out of memory at a batch of %d", SMALLEST_BATCH);
    }
    json_auto_t *facts = ask_at_batch(process, "describe", timings.largest_batch, request->repeats);
    if (facts == NULL) {
        pd_fail(error, "%s", pd_torch_process_failure(process));
        return NULL;
    }
    return workload_of(request, facts, &timings, pd_torch_process_samples(process));
}
