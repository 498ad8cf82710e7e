/* NCCL's algorithms as streaming plans. */
#pragma once

#include "layout.h"

typedef enum {
    RING,
    TREE,
    SWITCH,
    ALGORITHMS
} Algorithm;

/* The sends on the longest chain of an allreduce, and those of them that leave a node. */
typedef struct {
    double all, remote;
} Hops;

/* Whether the layout has switches for it to add in. The others run anywhere. */
bool has_adding_switches(const Layout *layout);

Hops count_hops(const Layout *layout, Algorithm algorithm);
PdPlan *plan_algorithm(const PdHost *host, const Layout *layout, Algorithm algorithm,
                       PdPatternCosts costs);
