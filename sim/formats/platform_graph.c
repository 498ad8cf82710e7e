#include "formats/platform_forms.h"

#include "base/arrays.h"

typedef struct {
    const char *name, *type, *node;
    int kind;
    bool forwards, reduces;
} VertexKeys;

static const PdOption vertex_keys[] = {
    PD_KEY_TEXT(VertexKeys, name, "name", PD_REQUIRED, "What links call it"),
    PD_KEY_TEXT(VertexKeys, node, "node", PD_UNSET,
                "The node that it is in; if unset, a GPU or host is a node of its own"),
    PD_KEY_FLAG(VertexKeys, forwards, "forwards", "true", "Whether routes pass through it"),
    {0},
};

static const PdOption gpu_keys[] = {
    PD_KEY_TEXT(VertexKeys, type, "type", "gpu", "Its type, as the workload or a profile names it"),
    {0},
};

static const PdOption switch_keys[] = {
    PD_KEY_CHOICE(VertexKeys, kind, "kind", "fabric", "fabric|nvswitch|pcie|nic", "Its part"),
    PD_KEY_FLAG(VertexKeys, reduces, "reduces", "false", "Whether it can add"),
    {0},
};

typedef struct {
    PdNode *between, *from, *to;
    int count;
} LinkKeys;

static const PdOption link_keys[] = {
    PD_KEY_BLOCK(LinkKeys, between, "between", PD_UNSET, "The two ends of a two-way link"),
    PD_KEY_BLOCK(LinkKeys, from, "from", PD_UNSET, "Where a one-way link starts"),
    PD_KEY_BLOCK(LinkKeys, to, "to", PD_UNSET, "Where it ends"),
    PD_KEY(LinkKeys, count, "count", COUNT, "1", 1, 256, "Parallel links; a flow takes one"),
    {0},
};

typedef struct {
    PdPlatform *platform;
    GHashTable *nodes; /* from an interned name to its index plus one */
} Builder;

static int node_of(Builder *builder, const VertexKeys *keys, PdVertexKind kind)
{
    int fresh = pd_platform_graph(builder->platform)->nodes;
    if (keys->node == NULL) {
        return kind == PD_VERTEX_GPU || kind == PD_VERTEX_HOST ? fresh : -1;
    }
    if (!g_hash_table_contains(builder->nodes, keys->node)) {
        g_hash_table_insert(builder->nodes, (void *)keys->node, GINT_TO_POINTER(fresh + 1));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(builder->nodes, keys->node)) - 1;
}

static bool read_vertex(Builder *builder, PdNode *item, PdVertexKind kind, GError **error)
{
    static const PdVertexKind switch_kinds[] = {PD_VERTEX_SWITCH, PD_VERTEX_NODE_SWITCH,
                                                PD_VERTEX_BRIDGE, PD_VERTEX_NIC};
    PdTopology *topology = builder->platform->topology;
    g_autoptr(PdNode) map = pd_node_copy(item);
    if (map->kind == PD_NODE_SCALAR) {
        pd_node_wrap(map, "name");
    }
    VertexKeys keys = {0};
    bool is_gpu = kind == PD_VERTEX_GPU;
    bool is_switch = kind == PD_VERTEX_SWITCH;
    if (!pd_options_read_both(map,
                              is_gpu      ? "a GPU"
                              : is_switch ? "a switch"
                                          : "a host",
                              vertex_keys, &keys,
                              is_gpu      ? gpu_keys
                              : is_switch ? switch_keys
                                          : NULL,
                              &keys, error)) {
        return false;
    }
    if (pd_topology_find(topology, keys.name) >= 0) {
        return pd_refuse_at(error, map->place, "the name '%s' is used twice; give each its own",
                            keys.name);
    }
    int vertex = pd_topology_add(topology, is_switch ? switch_kinds[keys.kind] : kind,
                                 node_of(builder, &keys, kind), "%s", keys.name);
    pd_topology_set_forwards(topology, vertex, keys.forwards);
    pd_topology_set_reduces(topology, vertex, keys.reduces);
    if (is_gpu) {
        builder->platform->gpu_type[vertex] = pd_gpu_type(keys.type);
        builder->platform->gpu_place[vertex] = map->place;
    }
    return true;
}

static bool read_vertices(Builder *builder, const PdNode *list, PdVertexKind kind, GError **error)
{
    if (list != NULL && !pd_node_expect(list, PD_NODE_LIST, list->key, error)) {
        return false;
    }
    for (int i = 0; i < pd_node_count(list); i++) {
        if (!read_vertex(builder, pd_node_at(list, i), kind, error)) {
            return false;
        }
    }
    return true;
}

static bool read_end(const PdTopology *topology, const PdNode *name, int *vertex, GError **error)
{
    return pd_node_expect(name, PD_NODE_SCALAR, "a link's end", error) &&
           (pd_topology_lookup(topology, name->text, vertex, error) ||
            pd_locate(error, name->place));
}

static bool read_link(PdTopology *topology, const PdNode *kinds, PdNode *map, GError **error)
{
    LinkKeys keys = {0};
    PdLinkKind kind;
    if (!pd_link_kind_read_with(kinds, map, link_keys, &keys, &kind, error)) {
        return false;
    }
    bool is_cable = keys.between != NULL;
    if (is_cable ? keys.from || keys.to || pd_node_count(keys.between) != 2
                 : !keys.from || !keys.to) {
        return pd_refuse_at(error, map->place,
                            "a link has either 'between: [a, b]', or 'from' and 'to'");
    }
    int from = 0;
    int to = 0;
    if (!read_end(topology, is_cable ? pd_node_at(keys.between, 0) : keys.from, &from, error) ||
        !read_end(topology, is_cable ? pd_node_at(keys.between, 1) : keys.to, &to, error)) {
        return false;
    }
    const PdGraph *graph = pd_topology_graph(topology);
    if (from == to) {
        return pd_refuse_at(error, map->place, "this link joins '%s' to itself; name another end",
                            graph->name[from]);
    }
    if (graph->links + 2 * keys.count > PD_MAX_LINKS) {
        return pd_refuse_at(error, map->place, "a platform has at most %d links", PD_MAX_LINKS);
    }
    for (int i = 0; i < keys.count; i++) {
        (is_cable ? pd_topology_cable : pd_topology_link)(topology, from, to, kind.link);
    }
    return true;
}

bool pd_graph_form_read(const PdPlatformKeys *keys, const PdNode *kinds, PdPlatform *platform,
                        GError **error)
{
    int gpus = pd_node_count(keys->gpus);
    if (gpus < 1 || gpus > PD_MAX_GPUS) {
        return pd_refuse_at(error, keys->gpus->place,
                            "'gpus' must list 1 to %d GPUs, like [{name: g0, type: a100}]",
                            PD_MAX_GPUS);
    }
    platform->topology = pd_topology_new(keys->routing);
    platform->gpu_type = pd_new(const char *, gpus);
    platform->gpu_place = pd_new(PdPlace, gpus);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    Builder builder = {platform, nodes};
    if (!read_vertices(&builder, keys->gpus, PD_VERTEX_GPU, error) ||
        !read_vertices(&builder, keys->hosts, PD_VERTEX_HOST, error) ||
        !read_vertices(&builder, keys->switches, PD_VERTEX_SWITCH, error) ||
        (keys->links != NULL && !pd_node_expect(keys->links, PD_NODE_LIST, "'links'", error))) {
        return false;
    }
    for (int i = 0; i < pd_node_count(keys->links); i++) {
        if (!read_link(platform->topology, kinds, pd_node_at(keys->links, i), error)) {
            return false;
        }
    }
    return true;
}
