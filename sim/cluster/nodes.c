#include "cluster/nodes.h"

#include "base/arrays.h"

typedef struct {
    PdTopology *topology;
    GArray *ports;
    GArray *neighbours; /* of Neighbour */
} Cluster;

/* A GPU or host, which routes take the port of its first NIC for. */
typedef struct {
    int vertex, nic;
} Neighbour;

static void wire_gpus(PdTopology *topology, const PdNodeGroup *group, int node, int gpu0)
{
    if (group->gpus < 2 || group->wiring == PD_WIRING_PCIE) {
        return;
    }
    if (group->wiring == PD_WIRING_SWITCH) {
        int hub = pd_topology_add(topology, PD_VERTEX_NODE_SWITCH, node, "node%d.nvswitch", node);
        pd_topology_set_reduces(topology, hub, group->switch_reduces);
        for (int i = 0; i < group->gpus; i++) {
            pd_topology_cable(topology, gpu0 + i, hub, group->interconnect);
        }
        return;
    }
    PdLinkSpec pair = group->interconnect;
    pair.bandwidth /= group->gpus - 1;
    for (int i = 0; i < group->gpus; i++) {
        for (int j = i + 1; j < group->gpus; j++) {
            pd_topology_cable(topology, gpu0 + i, gpu0 + j, pair);
        }
    }
}

static void add_nic(Cluster *cluster, const PdNodeGroup *group, int node, int rail, int bridge)
{
    int nic = pd_topology_add(cluster->topology, PD_VERTEX_NIC, node, "node%d.nic%d", node, rail);
    pd_topology_cable(cluster->topology, bridge, nic, group->pcie);
    PdPort port = {nic, rail, group->nic};
    g_array_append_val(cluster->ports, port);
}

static void attach(Cluster *cluster, const PdNodeGroup *group, int vertex, int bridge)
{
    pd_topology_cable(cluster->topology, vertex, bridge, group->pcie);
    if (group->nics > 0) {
        Neighbour neighbour = {vertex, bridge + 1};
        g_array_append_val(cluster->neighbours, neighbour);
    }
}

static void wire_node(Cluster *cluster, const PdNodeGroup *group, int node, int gpu0)
{
    PdTopology *topology = cluster->topology;
    wire_gpus(topology, group, node, gpu0);
    int host = pd_topology_add(topology, PD_VERTEX_HOST, node, "node%d.host", node);
    bool over_pcie = group->wiring == PD_WIRING_PCIE;
    pd_topology_set_forwards(topology, host, over_pcie);
    if (group->nics == 0 && !over_pcie) {
        for (int i = 0; i < group->gpus; i++) {
            pd_topology_cable(topology, gpu0 + i, host, group->pcie);
        }
        return;
    }
    int bridges = MAX(group->nics, 1);
    for (int b = 0; b < bridges; b++) {
        int bridge = pd_topology_add(topology, PD_VERTEX_BRIDGE, node, "node%d.pcie%d", node, b);
        if (group->nics > 0) {
            add_nic(cluster, group, node, b, bridge);
        }
        attach(cluster, group, host, bridge);
        for (int i = 0; i < group->gpus; i++) {
            bool shares = bridges > group->gpus ? b * group->gpus / bridges == i
                                                : i * bridges / group->gpus == b;
            if (shares) {
                attach(cluster, group, gpu0 + i, bridge);
            }
        }
    }
}

static void number_ports(const Cluster *cluster)
{
    for (int i = 0; i < pd_length(cluster->ports); i++) {
        pd_topology_set_port(cluster->topology, g_array_index(cluster->ports, PdPort, i).vertex, i);
    }
    const PdGraph *graph = pd_topology_graph(cluster->topology);
    for (int i = pd_length(cluster->neighbours) - 1; i >= 0; i--) {
        Neighbour neighbour = g_array_index(cluster->neighbours, Neighbour, i);
        pd_topology_set_port(cluster->topology, neighbour.vertex, graph->port[neighbour.nic]);
    }
}

static bool check_size(const PdNodeGroup *groups, int group_count, GError **error)
{
    double gpus = 0;
    double links = 0;
    for (const PdNodeGroup *group = groups; group < groups + group_count; group++) {
        double peers = group->wiring == PD_WIRING_MESH ? group->gpus - 1 : 2;
        gpus += (double)group->count * group->gpus;
        links += group->count * (group->gpus * (peers + 2) + group->nics * 10.0 + 2);
    }
    if (gpus < 1 || gpus > PD_MAX_GPUS) {
        return pd_refuse(error, "the platform has %.0f GPUs; it needs 1 to %d", gpus, PD_MAX_GPUS);
    }
    return links <= PD_MAX_LINKS ||
           pd_refuse(error, "the platform needs about %.0f links; the limit is %d", links,
                     PD_MAX_LINKS);
}

PdTopology *pd_cluster_build(const PdNodeGroup *groups, int group_count, const PdFabricSpec *fabric,
                             PdRouting routing, GError **error)
{
    if (!check_size(groups, group_count, error)) {
        return NULL;
    }
    g_autoptr(PdTopology) topology = pd_topology_new(routing);
    g_autoptr(GArray) ports = pd_array_new(PdPort);
    g_autoptr(GArray) neighbours = pd_array_new(Neighbour);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (const PdNodeGroup *group = groups; group < groups + group_count; group++) {
        for (int copy = 0; copy < group->count; copy++) {
            int node = pd_length(nodes);
            g_ptr_array_add(nodes, (void *)group);
            for (int i = 0; i < group->gpus; i++) {
                int gpu = pd_topology_add(topology, PD_VERTEX_GPU, node, "node%d.gpu%d", node, i);
                pd_topology_set_forwards(topology, gpu, false);
            }
        }
    }
    Cluster cluster = {topology, ports, neighbours};
    for (int node = 0, gpu0 = 0; node < pd_length(nodes); node++) {
        const PdNodeGroup *group = nodes->pdata[node];
        wire_node(&cluster, group, node, gpu0);
        gpu0 += group->gpus;
    }
    if (!pd_fabric_build(topology, fabric, ports, error)) {
        return NULL;
    }
    number_ports(&cluster);
    return g_steal_pointer(&topology);
}
