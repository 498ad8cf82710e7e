#include "formats/platform_forms.h"

#include "base/arrays.h"
#include "formats/importers/hostlist.h"
#include "formats/keys.h"

#include <string.h>

enum {
    MOST_VERTICES = 8 * PD_MAX_GPUS
};

typedef struct {
    PdNode *name, *nodes;
    const char *type, *node;
    int kind;
    bool forwards, reduces;
} VertexKeys;

#define NODES_HELP "Repeat it in each of these nodes, or in `all` named so far"

const PdOption pd_vertex_keys[] = {
    PD_KEY_BLOCK(VertexKeys, name, "name", PD_REQUIRED,
                 "What links call it; a range such as gpu[0-7], or a list, makes several"),
    PD_KEY_TEXT(VertexKeys, node, "node", PD_UNSET,
                "The node that it is in; if unset, a GPU or host is a node of its own"),
    PD_KEY_BLOCK(VertexKeys, nodes, "nodes", PD_UNSET, NODES_HELP ", as NODE.NAME"),
    PD_KEY_FLAG(VertexKeys, forwards, "forwards", "true", "Whether routes pass through it"),
    {0},
};

const PdOption pd_gpu_keys[] = {
    PD_KEY_TEXT(VertexKeys, type, "type", "gpu", "Its type, as the workload or a profile names it"),
    {0},
};

const PdOption pd_switch_keys[] = {
    PD_KEY_CHOICE(VertexKeys, kind, "kind", "fabric", "fabric|nvswitch|pcie|nic", "Its part"),
    PD_KEY_FLAG(VertexKeys, reduces, "reduces", "false", "Whether it can add"),
    {0},
};

typedef struct {
    PdNode *between, *from, *to, *ring, *nodes;
    int count;
} LinkKeys;

const PdOption pd_link_keys[] = {
    PD_KEY_BLOCK(LinkKeys, between, "between", PD_UNSET,
                 "The two ends of a two-way link; ranges or lists join each with each"),
    PD_KEY_BLOCK(LinkKeys, from, "from", PD_UNSET, "Where a one-way link starts"),
    PD_KEY_BLOCK(LinkKeys, to, "to", PD_UNSET, "Where it ends"),
    PD_KEY_BLOCK(LinkKeys, ring, "ring", PD_UNSET, "Vertices that two-way links join in a circle"),
    PD_KEY_BLOCK(LinkKeys, nodes, "nodes", PD_UNSET, NODES_HELP),
    PD_KEY(LinkKeys, count, "count", COUNT, "1", 1, 256, "Parallel links; a flow takes one"),
    {0},
};

typedef struct {
    PdPlatform *platform;
    GHashTable *nodes; /* from an interned name to its index plus one */
    GPtrArray *node_names;
    GArray *gpu_types, *gpu_places;
} Builder;

static bool add_names(const PdNode *item, GPtrArray *names, GError **error)
{
    return pd_node_expect(item, PD_NODE_SCALAR, "a name", error) &&
           (pd_hostlist_expand(item->text, names, error) || pd_locate(error, item->place));
}

/* The names in a name, a range or a list of those. */
static GPtrArray *read_names(const PdNode *node, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool is_list = node->kind == PD_NODE_LIST && pd_node_count(node) > 0;
    for (int i = 0; i < (is_list ? pd_node_count(node) : 1); i++) {
        if (!add_names(is_list ? pd_node_at(node, i) : node, names, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&names);
}

/* The nodes that an entry is repeated in. One that is not repeated has the one node NULL. */
static GPtrArray *read_scope(const Builder *builder, const PdNode *nodes, GError **error)
{
    if (nodes == NULL) {
        GPtrArray *once = g_ptr_array_new();
        g_ptr_array_add(once, NULL);
        return once;
    }
    if (g_strcmp0(nodes->text, "all") != 0) {
        return read_names(nodes, error);
    }
    if (builder->node_names->len == 0) {
        pd_refuse_at(error, nodes->place, "no node has a name yet; name them, like \"node[0-3]\"");
        return NULL;
    }
    return g_ptr_array_copy(builder->node_names, NULL, NULL);
}

static int node_of(Builder *builder, const char *node, PdVertexKind kind)
{
    int fresh = pd_platform_graph(builder->platform)->nodes;
    if (node == NULL) {
        return kind == PD_VERTEX_GPU || kind == PD_VERTEX_HOST ? fresh : -1;
    }
    if (!g_hash_table_contains(builder->nodes, node)) {
        g_hash_table_insert(builder->nodes, (void *)node, GINT_TO_POINTER(fresh + 1));
        g_ptr_array_add(builder->node_names, (void *)node);
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(builder->nodes, node)) - 1;
}

static bool add_vertex(Builder *builder, const VertexKeys *keys, PdVertexKind kind,
                       const char *scope, const char *own_name, GError **error)
{
    PdTopology *topology = builder->platform->topology;
    g_autofree char *name = scope ? g_strconcat(scope, ".", own_name, NULL) : g_strdup(own_name);
    if (pd_topology_find(topology, name) >= 0) {
        return pd_refuse_at(error, keys->name->place,
                            "the name '%s' is used twice; give each its own", name);
    }
    int vertex = pd_topology_add(topology, kind, node_of(builder, scope ? scope : keys->node, kind),
                                 "%s", name);
    pd_topology_set_forwards(topology, vertex, keys->forwards);
    pd_topology_set_reduces(topology, vertex, keys->reduces);
    if (kind == PD_VERTEX_GPU) {
        const char *type = pd_gpu_type(keys->type);
        g_array_append_val(builder->gpu_types, type);
        g_array_append_val(builder->gpu_places, keys->name->place);
    }
    return true;
}

static bool add_vertices(Builder *builder, const VertexKeys *keys, PdVertexKind kind,
                         GError **error)
{
    if (keys->node != NULL && keys->nodes != NULL) {
        return pd_refuse_at(error, keys->nodes->place, "give 'node' or 'nodes', not both");
    }
    g_autoptr(GPtrArray) names = read_names(keys->name, error);
    g_autoptr(GPtrArray) scope = names != NULL ? read_scope(builder, keys->nodes, error) : NULL;
    if (scope == NULL) {
        return false;
    }
    if (pd_platform_graph(builder->platform)->vertices + (double)names->len * scope->len >
        (kind == PD_VERTEX_GPU ? PD_MAX_GPUS : MOST_VERTICES)) {
        return pd_refuse_at(error, keys->name->place,
                            "a platform has at most %d GPUs and %d vertices", PD_MAX_GPUS,
                            MOST_VERTICES);
    }
    for (guint i = 0; i < scope->len * names->len; i++) {
        if (!add_vertex(builder, keys, kind, scope->pdata[i / names->len],
                        names->pdata[i % names->len], error)) {
            return false;
        }
    }
    return true;
}

static bool read_vertex(Builder *builder, PdNode *item, PdVertexKind kind, GError **error)
{
    static const PdVertexKind switch_kinds[] = {PD_VERTEX_SWITCH, PD_VERTEX_NODE_SWITCH,
                                                PD_VERTEX_BRIDGE, PD_VERTEX_NIC};
    g_autoptr(PdNode) map = pd_node_copy(item);
    if (map->kind == PD_NODE_SCALAR) {
        pd_node_wrap(map, "name");
    }
    VertexKeys keys = {0};
    bool is_gpu = kind == PD_VERTEX_GPU;
    bool is_switch = kind == PD_VERTEX_SWITCH;
    const char *what = is_gpu ? "a GPU" : is_switch ? "a switch" : "a host";
    const PdOption *own_keys = is_gpu ? pd_gpu_keys : is_switch ? pd_switch_keys : NULL;
    return pd_options_read_both(map, what, pd_vertex_keys, &keys, own_keys, &keys, error) &&
           add_vertices(builder, &keys, is_switch ? switch_kinds[keys.kind] : kind, error);
}

static bool read_vertices(Builder *builder, const PdNode *list, PdVertexKind kind, GError **error)
{
    if (list != NULL && !pd_node_expect(list, PD_NODE_LIST, list->key, error)) {
        return false;
    }
    for (int i = 0; list != NULL && i < pd_node_count(list); i++) {
        if (!read_vertex(builder, pd_node_at(list, i), kind, error)) {
            return false;
        }
    }
    return true;
}

/* Within a node, a name is first looked for there. */
static GArray *read_ends(const PdTopology *topology, const PdNode *end, const char *scope,
                         GError **error)
{
    g_autoptr(GPtrArray) names = read_names(end, error);
    if (names == NULL) {
        return NULL;
    }
    g_autoptr(GArray) vertices = pd_array_new(int);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *own = scope ? g_strconcat(scope, ".", names->pdata[i], NULL) : NULL;
        bool is_own = own != NULL && (pd_topology_find(topology, own) >= 0 ||
                                      pd_topology_find(topology, names->pdata[i]) < 0);
        int vertex = 0;
        if (!pd_topology_lookup(topology, is_own ? own : names->pdata[i], &vertex, error)) {
            pd_locate(error, end->place);
            return NULL;
        }
        g_array_append_val(vertices, vertex);
    }
    return g_steal_pointer(&vertices);
}

typedef struct {
    PdTopology *topology;
    LinkKeys keys;
    PdLinkSpec link;
    PdPlace place;
} Links;

static bool has_room(const Links *links, double more, GError **error)
{
    return pd_topology_graph(links->topology)->links + more * links->keys.count <= PD_MAX_LINKS ||
           pd_refuse_at(error, links->place, "a platform has at most %d links", PD_MAX_LINKS);
}

static bool join(const Links *links, int from, int to, GError **error)
{
    const PdGraph *graph = pd_topology_graph(links->topology);
    if (from == to) {
        return pd_refuse_at(error, links->place, "this link joins '%s' to itself; name another end",
                            graph->name[from]);
    }
    if (!has_room(links, 2, error)) {
        return false;
    }
    for (int i = 0; i < links->keys.count; i++) {
        (links->keys.from != NULL ? pd_topology_link : pd_topology_cable)(links->topology, from, to,
                                                                          links->link);
    }
    return true;
}

/* Two vertices make a ring of one link. */
static bool add_ring(const Links *links, const char *scope, GError **error)
{
    g_autoptr(GArray) ring = read_ends(links->topology, links->keys.ring, scope, error);
    bool is_sound = ring != NULL;
    for (guint i = 0; is_sound && i < ring->len - (ring->len == 2); i++) {
        is_sound = join(links, g_array_index(ring, int, i),
                        g_array_index(ring, int, (i + 1) % ring->len), error);
    }
    return is_sound;
}

/* The same list at both ends makes a full mesh. */
static bool add_pairs(const Links *links, const char *scope, GError **error)
{
    const PdNode *between = links->keys.between;
    g_autoptr(GArray) from = read_ends(
        links->topology, between != NULL ? pd_node_at(between, 0) : links->keys.from, scope, error);
    if (from == NULL) {
        return false;
    }
    g_autoptr(GArray) to = read_ends(
        links->topology, between != NULL ? pd_node_at(between, 1) : links->keys.to, scope, error);
    bool is_sound = to != NULL;
    bool is_mesh = is_sound && from->len > 1 && from->len == to->len &&
                   memcmp(from->data, to->data, from->len * sizeof(int)) == 0;
    is_sound = is_sound && has_room(links,
                                    (double)from->len * (to->len - is_mesh) *
                                        (between != NULL && !is_mesh ? 2 : 1),
                                    error);
    for (guint a = 0; is_sound && a < from->len; a++) {
        for (guint b = is_mesh && between != NULL ? a : 0; is_sound && b < to->len; b++) {
            is_sound = (is_mesh && a == b) ||
                       join(links, g_array_index(from, int, a), g_array_index(to, int, b), error);
        }
    }
    return is_sound;
}

static bool read_link(const Builder *builder, const PdNode *kinds, PdNode *map, GError **error)
{
    LinkKeys keys = {0};
    PdLinkKind kind;
    if (!pd_link_kind_read_with(kinds, map, pd_link_keys, &keys, &kind, error)) {
        return false;
    }
    if (!!keys.between + !!keys.from + !!keys.ring != 1 || !keys.from != !keys.to ||
        (keys.between != NULL && pd_node_count(keys.between) != 2)) {
        return pd_refuse_at(error, map->place,
                            "a link has either 'between: [a, b]', or 'from' and 'to', or 'ring'");
    }
    Links links = {builder->platform->topology, keys, kind.link, map->place};
    g_autoptr(GPtrArray) scope = read_scope(builder, keys.nodes, error);
    bool is_sound = scope != NULL;
    for (guint i = 0; is_sound && i < scope->len; i++) {
        is_sound = (keys.ring != NULL ? add_ring : add_pairs)(&links, scope->pdata[i], error);
    }
    return is_sound;
}

/* Numbers the NICs along the leaves, and gives all else in a node its nearest NIC's number, so that
 * d-mod-k spreads flows as it does in a cluster of node groups. */
static void number_ports(PdTopology *topology)
{
    const PdGraph *graph = pd_topology_graph(topology);
    g_auto(PdBuckets) out = pd_buckets_new(graph->from, graph->links, graph->vertices);
    g_autofree bool *is_numbered = pd_new(bool, graph->vertices);
    g_autofree int *queue = pd_new(int, 2 * graph->vertices);
    int queued = 0;
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        if (graph->kind[vertex] == PD_VERTEX_SWITCH) {
            queue[queued++] = vertex;
        }
    }
    for (int head = 0, switches = queued, ports = 0; head < queued; head++) {
        int vertex = queue[head];
        for (int k = out.start[vertex]; k < out.start[vertex + 1]; k++) {
            int next = graph->to[out.item[k]];
            bool follows = head < switches ? graph->kind[next] == PD_VERTEX_NIC
                                           : graph->node[next] == graph->node[vertex];
            if (follows && graph->node[next] >= 0 && !is_numbered[next]) {
                is_numbered[next] = true;
                pd_topology_set_port(topology, next,
                                     head < switches ? ports++ : graph->port[vertex]);
                queue[queued++] = next;
            }
        }
    }
}

bool pd_graph_form_read(const PdPlatformKeys *keys, const PdNode *kinds, PdPlatform *platform,
                        GError **error)
{
    if (pd_node_count(keys->gpus) < 1) {
        return pd_refuse_at(error, keys->gpus->place,
                            "'gpus' must list 1 to %d GPUs, like [{name: g0, type: a100}]",
                            PD_MAX_GPUS);
    }
    platform->topology = pd_topology_new(keys->routing);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) node_names = g_ptr_array_new();
    g_autoptr(GArray) types = pd_array_new(const char *);
    g_autoptr(GArray) places = pd_array_new(PdPlace);
    Builder builder = {platform, nodes, node_names, types, places};
    if (!read_vertices(&builder, keys->gpus, PD_VERTEX_GPU, error) ||
        !read_vertices(&builder, keys->hosts, PD_VERTEX_HOST, error) ||
        !read_vertices(&builder, keys->switches, PD_VERTEX_SWITCH, error) ||
        (keys->links != NULL && !pd_node_expect(keys->links, PD_NODE_LIST, "'links'", error))) {
        return false;
    }
    platform->gpu_type = g_array_steal(types, NULL);
    platform->gpu_place = g_array_steal(places, NULL);
    for (int i = 0; keys->links != NULL && i < pd_node_count(keys->links); i++) {
        if (!read_link(&builder, kinds, pd_node_at(keys->links, i), error)) {
            return false;
        }
    }
    number_ports(platform->topology);
    return true;
}
