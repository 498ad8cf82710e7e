#include "layout.h"

#include "cycles.h"

#include <stdint.h>

enum {
    MOST_CHANNELS = 32
};

typedef struct {
    const PdHost *host;
    const PdGraph *graph;
    Layout layout;
    int *node_at;  /* for each node of the graph, its index in the layout plus one, or 0 */
    int *place_of; /* for each GPU of the graph, its place plus one, or 0 */
} Survey;

static int *new_ints(const PdHost *host, int count)
{
    return host->alloc(host, (size_t)count, sizeof(int));
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int gpus_in(const Layout *layout, int node)
{
    return layout->first[node + 1] - layout->first[node];
}

/* A small graph without a fabric is one machine, even if it names no nodes. */
static bool is_one_machine(const PdGraph *graph)
{
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        if (graph->node[vertex] < 0 || graph->kind[vertex] == PD_VERTEX_NIC) {
            return false;
        }
    }
    return graph->gpus <= MOST_CABLED && graph->nodes >= graph->gpus;
}

static void place_ranks(Survey *survey, const PdGroup *group)
{
    Layout *layout = &survey->layout;
    bool merges = is_one_machine(survey->graph);
    int *filled = new_ints(survey->host, group->ranks);
    for (int rank = 0; rank < group->ranks; rank++) {
        int *node = &survey->node_at[survey->graph->node[group->gpu[rank]]];
        if (*node == 0) {
            layout->nodes = merges ? 1 : layout->nodes + 1;
            *node = layout->nodes;
        }
        layout->first[*node]++;
    }
    for (int node = 0; node < layout->nodes; node++) {
        int gpus = layout->first[node + 1];
        layout->most_gpus = gpus > layout->most_gpus ? gpus : layout->most_gpus;
        layout->first[node + 1] += layout->first[node];
    }
    layout->is_even = layout->most_gpus * layout->nodes == group->ranks;
    for (int rank = 0; rank < group->ranks; rank++) {
        int node = survey->node_at[survey->graph->node[group->gpu[rank]]] - 1;
        int place = layout->first[node] + filled[node]++;
        layout->rank[place] = rank;
        survey->place_of[group->gpu[rank]] = place + 1;
    }
}

/* Counts NICs and adding switches. Returns the channels that spread the load over those NICs. */
static int survey_vertices(Survey *survey, int nics_per_gpu)
{
    const PdGraph *graph = survey->graph;
    Layout *layout = &survey->layout;
    int *nics = new_ints(survey->host, layout->nodes);
    int *reducers = new_ints(survey->host, layout->nodes);
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        int node = graph->node[vertex] >= 0 ? survey->node_at[graph->node[vertex]] - 1 : -1;
        layout->fabric_reduces |= graph->node[vertex] < 0 && graph->reduces[vertex];
        if (node >= 0) {
            nics[node] += graph->kind[vertex] == PD_VERTEX_NIC;
            reducers[node] += graph->reduces[vertex];
        }
    }
    layout->nics = MOST_CHANNELS;
    layout->nodes_reduce = true;
    bool has_one_way_out = true;
    for (int node = 0; node < layout->nodes; node++) {
        int fed = least(nics[node], nics_per_gpu * gpus_in(layout, node));
        layout->nics = least(layout->nics, fed > 0 ? fed : 1);
        layout->nodes_reduce &= reducers[node] > 0;
        has_one_way_out &= nics[node] == 1;
    }
    int fed_nics = (layout->nics + layout->most_gpus - 1) / layout->most_gpus;
    return has_one_way_out ? 1 : least(layout->most_gpus * fed_nics, MOST_CHANNELS);
}

/* The rings of each node whose GPUs are cabled to each other; NULL for the others. */
static Cycles **find_node_cycles(const Survey *survey)
{
    const PdGraph *graph = survey->graph;
    const PdHost *host = survey->host;
    const Layout *layout = &survey->layout;
    Cabling **cabling = host->alloc(host, (size_t)layout->nodes, sizeof(Cabling *));
    for (int link = 0; link < graph->links; link++) {
        int from = graph->from[link];
        int to = graph->to[link];
        if (from >= graph->gpus || to >= graph->gpus || !survey->place_of[from] ||
            !survey->place_of[to]) {
            continue;
        }
        int node = survey->node_at[graph->node[from]] - 1;
        if (node == survey->node_at[graph->node[to]] - 1 && gpus_in(layout, node) <= MOST_CABLED) {
            cabling[node] = cabling[node] ? cabling[node] : host->alloc(host, 1, sizeof(Cabling));
            cabling[node]->gpus = gpus_in(layout, node);
            int base = layout->first[node] + 1;
            cabling[node]->bandwidth[survey->place_of[from] - base][survey->place_of[to] - base] +=
                graph->bandwidth[link];
        }
    }
    Cycles **cycles = host->alloc(host, (size_t)layout->nodes, sizeof(Cycles *));
    for (int node = 0; node < layout->nodes; node++) {
        Cycles found = cabling[node] != NULL ? find_cycles(cabling[node]) : (Cycles){0};
        if (found.count > 0) {
            cycles[node] = host->alloc(host, 1, sizeof(Cycles));
            *cycles[node] = found;
        }
    }
    return cycles;
}

/* Each GPU is the way in for an equal share of the channels, so all NICs carry as much. Between
 * nodes, a channel keeps to one cycle, so that each GPU is the way out as often too. */
static void order_node(Layout *layout, int node, int channel, const Cycles *cycles)
{
    int gpus = gpus_in(layout, node);
    int start = layout->nodes > 1 ? channel * gpus / layout->channels : 0;
    const int *cycle = cycles != NULL ? cycles->order[layout->nodes > 1 ? 0 : channel] : NULL;
    int *order = layout->order + (int64_t)channel * layout->ranks + layout->first[node];
    for (int i = 0; i < gpus; i++) {
        int step = (start + i) % gpus;
        order[i] = layout->rank[layout->first[node] + (cycle != NULL ? cycle[step] : step)];
    }
}

Layout find_layout(const PdHost *host, const PdGroup *group, int nics_per_gpu)
{
    Survey survey = {host,
                     group->graph,
                     {.ranks = group->ranks,
                      .most_gpus = 1,
                      .first = new_ints(host, group->ranks + 1),
                      .rank = new_ints(host, group->ranks)},
                     new_ints(host, group->graph->nodes),
                     new_ints(host, group->graph->gpus)};
    Layout *layout = &survey.layout;
    place_ranks(&survey, group);
    layout->channels = survey_vertices(&survey, nics_per_gpu);
    Cycles **cycles = find_node_cycles(&survey);
    if (layout->nodes == 1) {
        layout->channels = cycles[0] != NULL ? cycles[0]->count : 1;
    }
    layout->order = new_ints(host, layout->channels * layout->ranks);
    for (int channel = 0; channel < layout->channels; channel++) {
        for (int node = 0; node < layout->nodes; node++) {
            order_node(layout, node, channel, cycles[node]);
        }
    }
    return *layout;
}
