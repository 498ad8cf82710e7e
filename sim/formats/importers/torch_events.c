#include "formats/importers/torch_events.h"

#include "base/arrays.h"
#include "base/stats.h"
#include "scenario/workload.h"

#include <string.h>

typedef struct {
    PdTorchEvents *events;
    GHashTable *launches; /* from a correlation id to the runtime call */
    GArray *annotated;    /* allreduces as older versions record them */
    double first_layer_s;
} Reader;

static bool is_among(const char *word, const char *const *words)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    return g_strv_contains(words, lower);
}

/* Types are named as c10's ScalarType, or as in C++. */
static double element_bytes(const char *type)
{
    static const struct {
        const char *part;
        double bytes;
    } sizes[] = {{"float8", 1}, {"half", 2}, {"float16", 2}, {"double", 8},
                 {"float", 4},  {"long", 8}, {"short", 2},   {"char", 1},
                 {"byte", 1},   {"bool", 1}, {"int", 4}};
    for (size_t i = 0; type != NULL && i < G_N_ELEMENTS(sizes); i++) {
        if (strcasestr(type, sizes[i].part) != NULL) {
            return sizes[i].bytes;
        }
    }
    return 0;
}

static const json_t *first_input(const json_t *args, const char *key)
{
    return json_array_get(json_object_get(args, key), 0);
}

static double first_input_bytes(const json_t *args)
{
    const json_t *dims = first_input(args, "Input Dims");
    double bytes = element_bytes(json_string_value(first_input(args, "Input type")));
    for (size_t i = 0; i < json_array_size(dims); i++) {
        bytes *= json_number_value(json_array_get(dims, i));
    }
    return bytes;
}

static void *correlation_of(const json_t *event)
{
    return GSIZE_TO_POINTER(
        json_integer_value(json_object_get(json_object_get(event, "args"), "correlation")));
}

static void read_gpu_event(Reader *reader, const json_t *event, PdTorchSpan span)
{
    const char *name = pd_json_get_text(event, "name");
    const json_t *launch = g_hash_table_lookup(reader->launches, correlation_of(event));
    span.start_s = launch != NULL ? pd_json_get(launch, "ts") / 1e6 : span.start_s;
    reader->events->device =
        (int)json_integer_value(json_object_get(json_object_get(event, "args"), "device"));
    if (!g_str_has_prefix(name, "nccl")) {
        g_array_append_val(reader->events->of[PD_TORCH_COMPUTE], span);
    } else if (strcasestr(name, "AllReduce") != NULL) {
        g_array_append_val(reader->events->of[PD_TORCH_EXCHANGE], span);
    }
}

static void read_layer(Reader *reader, const json_t *args, PdTorchSpan span, size_t input)
{
    const json_t *dims = json_array_get(json_object_get(args, "Input Dims"), input);
    json_int_t batch = json_integer_value(json_array_get(dims, 0));
    if (span.start_s < reader->first_layer_s && batch > 0 && batch <= PD_MAX_BATCH) {
        reader->first_layer_s = span.start_s;
        reader->events->batch = (int)batch;
    }
}

static void read_cpu_event(Reader *reader, const json_t *event, PdTorchSpan span)
{
    const char *name = pd_json_get_text(event, "name");
    const json_t *args = json_object_get(event, "args");
    GArray **of = reader->events->of;
    reader->events->is_sharded |= strstr(name, "reduce_scatter") != NULL;
    if (g_str_has_prefix(name, "ProfilerStep#")) {
        g_array_append_val(of[PD_TORCH_STEP], span);
    } else if (g_str_has_prefix(name, "Optimizer.step#")) {
        g_array_append_val(of[PD_TORCH_OPTIMIZER], span);
    } else if (g_str_has_prefix(name, "autograd::engine::evaluate_function")) {
        g_array_append_val(of[PD_TORCH_BACKWARD], span);
    } else if (strcmp(name, "record_param_comms") == 0 &&
               is_among(pd_json_get_text(args, "Collective name"),
                        (const char *[]){"allreduce", "all_reduce", NULL})) {
        span.bytes = json_number_value(json_object_get(args, "In msg nelems")) *
                     element_bytes(pd_json_get_text(args, "dtype"));
        g_array_append_val(of[PD_TORCH_ALLREDUCE], span);
    } else if (g_str_has_suffix(name, ":all_reduce")) {
        span.bytes = first_input_bytes(args);
        g_array_append_val(reader->annotated, span);
    } else if (g_str_has_prefix(name, "aten::conv") || strcmp(name, "aten::linear") == 0) {
        read_layer(reader, args, span, 0);
    } else if (strcmp(name, "aten::embedding") == 0) {
        read_layer(reader, args, span, 1);
    }
}

static bool read_event(Reader *reader, const json_t *event, size_t index, GError **error)
{
    const char *category = pd_json_get_text(event, "cat");
    double start_s = pd_json_get(event, "ts") / 1e6;
    PdTorchSpan span = {start_s, start_s + pd_json_get(event, "dur") / 1e6, 0};
    if (strcmp(pd_json_get_text(event, "ph"), "X") != 0 ||
        strcmp(category, "gpu_user_annotation") == 0) {
        return true;
    }
    if (!isfinite(span.end_s)) {
        return pd_refuse(error, "event %zu, '%.40s', needs the numbers 'ts' and 'dur'", index,
                         pd_json_get_text(event, "name"));
    }
    bool is_on_gpu = is_among(
        category, (const char *[]){"kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset", NULL});
    (is_on_gpu ? read_gpu_event : read_cpu_event)(reader, event, span);
    return true;
}

bool pd_torch_events_read(const json_t *events, PdTorchEvents *read, GError **error)
{
    *read = (PdTorchEvents){0};
    for (int kind = 0; kind < PD_TORCH_KINDS; kind++) {
        read->of[kind] = pd_array_new(PdTorchSpan);
    }
    g_autoptr(GHashTable) launches = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) annotated = pd_array_new(PdTorchSpan);
    Reader reader = {read, launches, annotated, INFINITY};
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (correlation_of(event) != NULL && isfinite(pd_json_get(event, "ts")) &&
            is_among(pd_json_get_text(event, "cat"),
                     (const char *[]){"cuda_runtime", "cuda_driver", "runtime", NULL})) {
            g_hash_table_insert(launches, correlation_of(event), event);
        }
    }
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (!read_event(&reader, json_array_get(events, i), i, error)) {
            return false;
        }
    }
    if (read->of[PD_TORCH_ALLREDUCE]->len == 0) {
        g_array_append_vals(read->of[PD_TORCH_ALLREDUCE], annotated->data, annotated->len);
    }
    for (int kind = 0; kind < PD_TORCH_KINDS; kind++) {
        g_array_sort(read->of[kind], pd_compare_doubles);
    }
    return true;
}

void pd_torch_events_clear(PdTorchEvents *events)
{
    for (int kind = 0; kind < PD_TORCH_KINDS; kind++) {
        g_clear_pointer(&events->of[kind], g_array_unref);
    }
}
