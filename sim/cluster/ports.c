#include "cluster/ports.h"

#include "base/arrays.h"

void pd_ports_number(PdTopology *topology)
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
