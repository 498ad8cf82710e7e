/* How a group's GPUs lie in nodes, and the order in which each channel visits them.
 *
 * A channel here is a distinct way through the links. NCCL runs several of its own on each. */
#pragma once

#include <paddock/allreduce.h>

typedef struct {
    int ranks, nodes, channels;
    int most_gpus; /* in a node */
    int nics;      /* in use, of the node that has fewest; at least 1 */
    bool is_even;  /* all nodes have as many GPUs */
    bool nodes_reduce, fabric_reduces;
    int *first; /* node n has the places first[n] up to first[n + 1] */
    int *rank;  /* at each place, in rank order within a node */
    int *order; /* the same for each channel in turn, each node's from the GPU that it enters by */
} Layout;

/* `nics_per_gpu` is the most that one GPU can feed. The host owns the arrays. */
Layout find_layout(const PdHost *host, const PdGroup *group, int nics_per_gpu);
