/* One node's state in a run, shared by the streams that load it and the remedies that shield it. */
#pragma once

#include "train/hosts/memory.h"
#include "train/world.h"

typedef struct {
    PdMemory memory;
    int workers;
    int first_gpu, job; /* of its first worker; -1 if it has none */
    double wanted_rate; /* of its streams */
    double rate;        /* what they get */
    PdPressure pressure;
    double charged_s; /* for remedies; not yet passed on to its workers */
} PdHostNode;

/* Records an event of the cluster whose subject is "node3 DETAIL". */
void pd_host_node_record(const PdWorld *world, const PdHostNode *nodes, int node,
                         PdEventRecord event, const char *detail);

static inline void pd_figures_add(GArray *figures, const char *name, double value)
{
    PdClusterFigure figure = {name, value};
    g_array_append_val(figures, figure);
}
