#include "train/hosts/node.h"

void pd_host_node_record(const PdWorld *world, const PdHostNode *nodes, int node,
                         PdEventRecord event, const char *detail)
{
    if (world->sink->event != NULL) {
        g_autofree char *subject = g_strdup_printf("node%d %s", node, detail);
        event.job = -1;
        event.time_s = pd_now(world);
        event.worker = nodes[node].first_gpu;
        event.subject = subject;
        world->sink->event(world->sink->data, &event);
    }
}
