#include "formats/plans/plan_file.h"

#include "base/arrays.h"
#include "base/suggest.h"
#include "cluster/topology.h"
#include "formats/json.h"

#include <math.h>

typedef struct {
    PdPlan *plan;
    const PdGraph *graph;
    GHashTable *vertices; /* from a name to its index plus one */
} Reader;

static bool has_known_keys(json_t *object, const char *const *known, GError **error)
{
    if (!json_is_object(object)) {
        return pd_refuse(error, "this must be an object, with keys such as '%s'", known[0]);
    }
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        if (!g_strv_contains(known, key)) {
            g_autofree char *advice = pd_suggest(key, known);
            return pd_refuse(error, "unknown key '%.40s'; %s", key, advice);
        }
    }
    return true;
}

static bool is_whole(const json_t *value, int min, int max)
{
    double number = json_number_value(value);
    return json_is_number(value) && number == floor(number) && number >= min && number <= max;
}

static bool read_int(const json_t *object, const char *key, int min, int max, int *number,
                     GError **error)
{
    const json_t *value = json_object_get(object, key);
    if (!is_whole(value, min, max)) {
        return pd_refuse(error, "'%s' %s a whole number from %d to %d", key,
                         value == NULL ? "is missing; it is" : "must be", min, max);
    }
    *number = (int)json_number_value(value);
    return true;
}

static bool read_optional(const json_t *object, const char *key, int min, int *number,
                          GError **error)
{
    return json_object_get(object, key) == NULL ||
           read_int(object, key, min, PD_MAX_CHUNKS, number, error);
}

static bool read_word(const json_t *object, const char *key, const char *const *words, int *index,
                      GError **error)
{
    for (*index = 0; words[*index] != NULL; ++*index) {
        if (g_ascii_strcasecmp(words[*index], pd_json_get_text(object, key)) == 0) {
            return true;
        }
    }
    g_autofree char *listed = g_strjoinv(", ", (char **)words);
    return pd_refuse(error, "'%s' must be one of: %s", key, listed);
}

static bool read_via(const Reader *reader, const json_t *list, GArray *via, GError **error)
{
    bool is_sound = list == NULL || json_is_array(list);
    for (size_t i = 0; is_sound && i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *name = json_string_value(item);
        is_sound = name != NULL || is_whole(item, 0, G_MAXINT);
        if (is_sound && reader->graph != NULL) {
            int vertex = name != NULL
                             ? GPOINTER_TO_INT(g_hash_table_lookup(reader->vertices, name)) - 1
                             : (int)json_number_value(item);
            if (vertex < 0) {
                return pd_refuse(error,
                                 "it goes via '%.40s', which this platform lacks; is the plan for "
                                 "another platform?",
                                 name);
            }
            g_array_append_val(via, vertex);
        }
    }
    return is_sound || pd_refuse(error, "'via' must list vertices, by name or by number");
}

static bool read_send(const Reader *reader, json_t *item, GError **error)
{
    static const char *const keys[] = {"round", "from",    "to",  "chunk", "op",
                                       "count", "channel", "via", NULL};
    static const char *const ops[] = {[PD_SEND_REDUCE] = "reduce", [PD_SEND_COPY] = "copy", NULL};
    PdPlan *plan = reader->plan;
    PdSend send = {.count = 1};
    int op = 0;
    g_autoptr(GArray) via = pd_array_new(int);
    if (!has_known_keys(item, keys, error) ||
        !read_int(item, "round", 0, PD_MAX_ROUNDS - 1, &send.round, error) ||
        !read_int(item, "from", 0, plan->ranks - 1, &send.from, error) ||
        !read_int(item, "to", 0, plan->ranks - 1, &send.to, error) ||
        !read_int(item, "chunk", 0, plan->chunks - 1, &send.chunk, error) ||
        !read_word(item, "op", ops, &op, error) ||
        !read_optional(item, "count", 1, &send.count, error) ||
        !read_optional(item, "channel", 0, &send.channel, error) ||
        !read_via(reader, json_object_get(item, "via"), via, error)) {
        return false;
    }
    send.op = (PdSendOp)op;
    send.via = (const int *)via->data;
    send.via_count = pd_length(via);
    pd_plan_add_send(plan, &send);
    return true;
}

/* NULL unless it is a list of `count` whole numbers. */
static int *read_members(const json_t *list, size_t count)
{
    g_autofree int *members = pd_new(int, count);
    for (size_t i = 0; i < count; i++) {
        if (json_array_size(list) != count || !is_whole(json_array_get(list, i), -1, G_MAXINT)) {
            return NULL;
        }
        members[i] = (int)json_number_value(json_array_get(list, i));
    }
    return g_steal_pointer(&members);
}

static bool read_pattern(const Reader *reader, json_t *item, GError **error)
{
    static const char *const keys[] = {"phase",   "kind",   "ranks",   "chunk", "count",
                                       "channel", "pieces", "parents", NULL};
    PdPlan *plan = reader->plan;
    PdPattern pattern = {.pieces = 1};
    int phase = 0;
    int kind = 0;
    if (!has_known_keys(item, keys, error) ||
        !read_int(item, "phase", plan->phase, PD_MAX_ROUNDS, &phase, error) ||
        !read_word(item, "kind", pd_pattern_names, &kind, error) ||
        !read_int(item, "chunk", 0, plan->chunks - 1, &pattern.chunk, error) ||
        !read_int(item, "count", 1, plan->chunks, &pattern.count, error) ||
        !read_optional(item, "channel", 0, &pattern.channel, error) ||
        !read_optional(item, "pieces", 1, &pattern.pieces, error)) {
        return false;
    }
    size_t members = json_array_size(json_object_get(item, "ranks"));
    g_autofree int *ranks = read_members(json_object_get(item, "ranks"), members);
    g_autofree int *parent = read_members(json_object_get(item, "parents"), members);
    pattern.kind = (PdPatternKind)kind;
    pattern.members = (int)members;
    pattern.ranks = ranks;
    pattern.parent = parent;
    while (plan->phase < phase) {
        pd_plan_next_phase(plan);
    }
    pd_plan_add_pattern(plan, &pattern);
    return true;
}

static bool read_parts(const Reader *reader, const json_t *document, GError **error)
{
    const json_t *sends = json_object_get(document, "sends");
    const json_t *patterns = json_object_get(document, "patterns");
    const json_t *list = sends != NULL ? sends : patterns;
    if (!json_is_array(list) || (sends != NULL && patterns != NULL)) {
        return pd_refuse(error, "a plan has either a list of 'sends' or a list of 'patterns'");
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!(sends != NULL ? read_send : read_pattern)(reader, json_array_get(list, i), error)) {
            g_prefix_error(error, "%s %zu: ", sends != NULL ? "send" : "pattern", i);
            return false;
        }
    }
    return reader->plan->defect == NULL || pd_refuse(error, "%s", reader->plan->defect);
}

static PdPlan *read_plan(json_t *document, const PdGraph *graph, PdPlanNotes *notes, GError **error)
{
    static const char *const keys[] = {"gpus",     "chunks",   "sends", "version",
                                       "patterns", "platform", "bytes", NULL};
    int gpus = 0;
    int chunks = 0;
    const json_t *version = json_object_get(document, "version");
    const json_t *bytes = json_object_get(document, "bytes");
    if (version != NULL && !is_whole(version, 1, 1)) {
        pd_refuse(error, "'version' must be 1, the only version of plans that this Paddock reads");
        return NULL;
    }
    if (!has_known_keys(document, keys, error) ||
        !read_int(document, "gpus", 1, PD_MAX_GPUS, &gpus, error) ||
        !read_int(document, "chunks", 1, PD_MAX_CHUNKS, &chunks, error)) {
        return NULL;
    }
    if (bytes != NULL && !(json_number_value(bytes) >= 1 && json_number_value(bytes) <= 1e15)) {
        pd_refuse(error, "'bytes' must be a number from 1 to 1e15");
        return NULL;
    }
    notes->platform = g_intern_string(json_string_value(json_object_get(document, "platform")));
    notes->bytes = json_number_value(bytes);
    g_autoptr(GHashTable) vertices = g_hash_table_new(g_str_hash, g_str_equal);
    for (int vertex = 0; graph != NULL && vertex < graph->vertices; vertex++) {
        g_hash_table_insert(vertices, (void *)graph->name[vertex], GINT_TO_POINTER(vertex + 1));
    }
    g_autoptr(PdPlan) plan = pd_plan_new(PD_ALLREDUCE, gpus, chunks);
    return read_parts(&(Reader){plan, graph, vertices}, document, error) ? g_steal_pointer(&plan)
                                                                         : NULL;
}

PdPlan *pd_plan_json_read(const char *path, const PdGraph *graph, PdPlanNotes *notes,
                          GError **error)
{
    json_auto_t *document = pd_json_read(path, PD_MOST_PLAN_FILE_BYTES, error);
    PdPlan *plan = document != NULL ? read_plan(document, graph, notes, error) : NULL;
    if (document != NULL && plan == NULL) {
        pd_locate(error, (PdPlace){path, 0});
    }
    return plan;
}
