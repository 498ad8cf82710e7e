#include "train/hosts/paths.h"

PdStreamEnds pd_stream_ends_new(const PdGraph *graph)
{
    PdStreamEnds ends = {pd_ints_filled(graph->nodes, -1), pd_ints_filled(graph->nodes, -1)};
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        int node = graph->node[vertex];
        if (node >= 0 && (ends.memory[node] < 0 || graph->kind[vertex] == PD_VERTEX_HOST)) {
            ends.memory[node] = vertex;
        }
    }
    for (int link = graph->links - 1; link >= 0; link--) {
        int node = graph->node[graph->from[link]];
        if (node >= 0 && graph->kind[graph->to[link]] == PD_VERTEX_SWITCH) {
            ends.edge[node] = graph->to[link];
        }
    }
    return ends;
}

void pd_stream_ends_clear(PdStreamEnds *ends)
{
    g_free(ends->memory);
    g_free(ends->edge);
}

GArray *pd_stream_links(const PdStreamEnds *ends, PdWorld *world, const PdStreamSpec *stream,
                        int node)
{
    GArray *links = pd_array_new(int);
    int near = ends->memory[node];
    int far = stream->peer >= 0 ? ends->memory[stream->peer] : ends->edge[node];
    if (far < 0) {
        return links;
    }
    int from = stream->direction == PD_STREAM_OUT ? near : far;
    int to = stream->direction == PD_STREAM_OUT ? far : near;
    const PdRoute *route = pd_router_route(world->router, from, to, 0);
    if (route != NULL) {
        g_array_append_vals(links, route->link, (guint)route->hops);
    } else if (stream->peer >= 0) {
        pd_fail(pd_world_error(world), "the %s stream has no route from %s to %s", stream->kind,
                world->graph->name[from], world->graph->name[to]);
    }
    return links;
}
