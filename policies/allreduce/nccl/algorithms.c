#include "algorithms.h"

#include <math.h>

typedef struct {
    const PdHost *host;
    const Layout *layout;
    PdPatternCosts costs;
    PdPlan *plan;
    int *ranks, *parent; /* room for one pattern's */
} Builder;

static void add(const Builder *builder, PdPattern pattern)
{
    pattern.streams = true;
    pattern.costs = builder->costs;
    pattern.pieces = 1;
    builder->host->plan_add_pattern(builder->plan, &pattern);
}

static const int *order_of(const Layout *layout, int channel)
{
    return layout->order + (int64_t)channel * layout->ranks;
}

/* Every other node is walked backwards, so that a ring leaves and enters on the same rail. */
static void add_rings(const Builder *builder, PdPatternKind kind)
{
    const Layout *layout = builder->layout;
    for (int channel = 0; channel < layout->channels; channel++) {
        for (int node = 0; node < layout->nodes; node++) {
            int first = layout->first[node];
            int last = layout->first[node + 1] - 1;
            for (int place = first; place <= last; place++) {
                builder->ranks[place] =
                    order_of(layout, channel)[node % 2 == 0 ? place : first + last - place];
            }
        }
        add(builder, (PdPattern){.kind = kind,
                                 .members = layout->ranks,
                                 .ranks = builder->ranks,
                                 .chunk = channel * layout->ranks,
                                 .count = layout->ranks,
                                 .channel = channel});
    }
    builder->host->plan_next_phase(builder->plan);
}

/* The binary tree whose root is 0, with one child, and whose leaves are the odd indices. */
static int binary_parent(int index, int count)
{
    int bit = index & -index;
    int above = (index ^ bit) | bit << 1;
    return index == 0 ? -1 : above < count ? above : index ^ bit;
}

/* The second tree is the first mirrored or shifted, so that its inner nodes were leaves. */
static int parent_node(int node, int nodes, int half)
{
    if (half == 0) {
        return binary_parent(node, nodes);
    }
    bool mirrors = nodes % 2 == 0;
    int parent = binary_parent(mirrors ? nodes - 1 - node : (node + nodes - 1) % nodes, nodes);
    return parent < 0 ? -1 : mirrors ? nodes - 1 - parent : (parent + 1) % nodes;
}

/* A chain in each node, and two trees over the chains' heads. */
static void add_trees(const Builder *builder, PdPatternKind kind)
{
    const Layout *layout = builder->layout;
    for (int half = 0; half < 2; half++) {
        for (int place = 0; place < layout->ranks; place++) {
            builder->parent[place] = place - 1;
        }
        for (int node = 0; node < layout->nodes; node++) {
            int above = parent_node(node, layout->nodes, half);
            builder->parent[layout->first[node]] = above < 0 ? -1 : layout->first[above];
        }
        for (int channel = 0; channel < layout->channels; channel++) {
            add(builder, (PdPattern){.kind = kind,
                                     .members = layout->ranks,
                                     .ranks = order_of(layout, channel),
                                     .parent = builder->parent,
                                     .chunk = 2 * channel + half,
                                     .count = 1,
                                     .channel = channel});
        }
    }
    builder->host->plan_next_phase(builder->plan);
}

/* Two GPUs gain nothing from their switch, and NCCL does not use it for them. */
static bool adds_in_nodes(const Layout *layout)
{
    return layout->nodes_reduce && layout->most_gpus > 2;
}

static bool adds_in_fabric(const Layout *layout)
{
    return layout->fabric_reduces && layout->nodes > 1;
}

bool has_adding_switches(const Layout *layout)
{
    return layout->is_even && (adds_in_nodes(layout) || adds_in_fabric(layout));
}

/* Leaves a slice with each GPU of a node, or gathers them again. */
static void add_inside(const Builder *builder, bool scatters)
{
    const Layout *layout = builder->layout;
    PdPatternKind in_switch = scatters ? PD_SWITCH_SCATTER : PD_SWITCH_GATHER;
    PdPatternKind in_ring = scatters ? PD_RING_SCATTER : PD_RING_GATHER;
    for (int node = 0; node < layout->nodes; node++) {
        add(builder, (PdPattern){.kind = adds_in_nodes(layout) ? in_switch : in_ring,
                                 .members = layout->most_gpus,
                                 .ranks = layout->order + layout->first[node],
                                 .count = builder->host->plan_chunks(builder->plan)});
    }
    builder->host->plan_next_phase(builder->plan);
}

/* Sums each slice over the nodes: in the fabric if it can add, and else on two trees. */
static void add_across(const Builder *builder, bool reduces)
{
    const Layout *layout = builder->layout;
    int nodes = layout->nodes;
    PdPatternKind in_switch = reduces ? PD_SWITCH_SCATTER : PD_SWITCH_GATHER;
    PdPatternKind on_tree = reduces ? PD_TREE_REDUCE : PD_TREE_BROADCAST;
    for (int half = 0; half < 2 * layout->most_gpus; half++) {
        for (int node = 0; node < nodes; node++) {
            builder->ranks[node] = layout->order[layout->first[node] + half / 2];
            builder->parent[node] = parent_node(node, nodes, half % 2);
        }
        add(builder, (PdPattern){.kind = adds_in_fabric(layout) ? in_switch : on_tree,
                                 .members = nodes,
                                 .ranks = builder->ranks,
                                 .parent = builder->parent,
                                 .chunk = half * nodes,
                                 .count = nodes,
                                 .channel = half});
    }
    builder->host->plan_next_phase(builder->plan);
}

Hops count_hops(const Layout *layout, Algorithm algorithm)
{
    if (algorithm == RING) {
        double all = 2.0 * (layout->ranks - 1);
        return (Hops){all, layout->nodes > 1 ? all * layout->nodes / layout->ranks : 0};
    }
    bool in_switches = algorithm == SWITCH;
    double inside = in_switches && adds_in_nodes(layout) ? 1 : layout->most_gpus - 1;
    double across = in_switches && adds_in_fabric(layout) ? 1 : ceil(log2(layout->nodes));
    return (Hops){2 * (inside + across), 2 * across};
}

PdPlan *plan_algorithm(const PdHost *host, const Layout *layout, Algorithm algorithm,
                       PdPatternCosts costs)
{
    const int chunks[ALGORITHMS] = {[RING] = layout->channels * layout->ranks,
                                    [TREE] = 2 * layout->channels,
                                    [SWITCH] = 2 * layout->ranks};
    Builder builder = {host,
                       layout,
                       costs,
                       host->plan_new(PD_ALLREDUCE, layout->ranks, chunks[algorithm]),
                       host->alloc(host, (size_t)layout->ranks, sizeof(int)),
                       host->alloc(host, (size_t)layout->ranks, sizeof(int))};
    if (algorithm == RING) {
        add_rings(&builder, PD_RING_SCATTER);
        add_rings(&builder, PD_RING_GATHER);
    } else if (algorithm == TREE) {
        add_trees(&builder, PD_TREE_REDUCE);
        add_trees(&builder, PD_TREE_BROADCAST);
    } else {
        add_inside(&builder, true);
        add_across(&builder, true);
        add_across(&builder, false);
        add_inside(&builder, false);
    }
    return builder.plan;
}
