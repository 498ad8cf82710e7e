#include "formats/stragglers.h"

#include "base/arrays.h"
#include "formats/keys.h"
#include "formats/options.h"
#include "formats/shipped.h"
#include "formats/straggler_log.h"

typedef struct {
    int version;
    const char *name, *source;
    PdNode *slowdown;
} TraceKeys;

const PdOption pd_stragglers_keys[] = {
    PD_DOCUMENT_KEYS(TraceKeys),
    PD_KEY_BLOCK(TraceKeys, slowdown, "slowdown", PD_REQUIRED,
                 "A row for each step, with a factor for each rank"),
    {0},
};

static bool inline_trace(PdNode *node, GError **error)
{
    g_autofree char *path = pd_shipped_find(node, PD_SHIPPED_STRAGGLERS, error);
    if (path == NULL || g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml")) {
        return path != NULL && pd_shipped_inline(node, PD_SHIPPED_STRAGGLERS, error);
    }
    PdNode *document = pd_stragglers_import(path, 0, 0, error);
    if (document != NULL) {
        pd_node_replace(node, document);
    }
    return document != NULL;
}

bool pd_stragglers_read(PdNode *node, PdStragglerTrace *trace, GError **error)
{
    TraceKeys keys = {0};
    if ((node->kind == PD_NODE_SCALAR && !inline_trace(node, error)) ||
        !pd_options_read(node, "a straggler trace", pd_stragglers_keys, &keys, error)) {
        return false;
    }
    trace->steps = pd_node_count(keys.slowdown);
    trace->ranks = trace->steps > 0 ? pd_node_count(pd_node_at(keys.slowdown, 0)) : 0;
    for (int step = 0; step < MAX(trace->steps, 1); step++) {
        const PdNode *row = trace->steps > 0 ? pd_node_at(keys.slowdown, step) : keys.slowdown;
        if (trace->ranks == 0 || pd_node_count(row) != trace->ranks) {
            return pd_refuse_at(error, row->place,
                                "'slowdown' needs rows of equal length, like [[1, 1], [1, 2.5]]");
        }
    }
    trace->slowdown = pd_new(double, trace->steps * trace->ranks);
    for (int i = 0; i < trace->steps * trace->ranks; i++) {
        const PdNode *row = pd_node_at(keys.slowdown, i / trace->ranks);
        if (!pd_node_quantity(pd_node_at(row, i % trace->ranks), "slowdown", PD_PLAIN,
                              1 / PD_MOST_TRACED_SLOWDOWN, PD_MOST_TRACED_SLOWDOWN,
                              &trace->slowdown[i], error)) {
            return false;
        }
    }
    return true;
}
