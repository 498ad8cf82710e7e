/* The ratings on which the schedules are compared. */
#pragma once

#include "kernels/cost.h"
#include "kernels/ratings.h"

typedef struct {
    uint32_t users, items, rank;
} bench_shape;

typedef struct {
    const char *name;
    pk_graph_kind kind;
    bench_shape shape;
    size_t ratings;
} bench_input;

/* The first fits in any recent last-level cache, and the others in none. */
static const bench_input bench_inputs[] = {
    {"Scale-free", PK_GRAPH_SCALE_FREE, {20000, 4000, 32}, 1000000},
    {"Scale-free", PK_GRAPH_SCALE_FREE, {400000, 100000, 128}, 5000000},
    {"Road-like", PK_GRAPH_ROAD, {400000, 400000, 128}, 3200000},
};
