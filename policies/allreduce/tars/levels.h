/* Plans that take the ranks as a grid, and work along one level of it at a time. */
#pragma once

#include <paddock/allreduce.h>

enum {
    MOST_LEVELS = 20
};

/* The sizes multiply to the number of ranks. Neighbouring ranks differ at level 0. */
typedef struct {
    int count;
    int size[MOST_LEVELS];
} Levels;

/* Each rank sends straight to all others of its level, in one round. The first `scattered` levels
 * share the buffer out and gather it at the end; in the others, all swap all that they have. */
PdPlan *levels_direct(const PdAllreduceView *view, const Levels *levels, int scattered);
int64_t levels_direct_sends(const Levels *levels, int scattered);

/* Pieces follow each other through a scatter at each level and the gathers back, so that all
 * levels are busy at once. A level uses rings; with `halving`, only if it is no power of two. */
PdPlan *levels_pipelined(const PdAllreduceView *view, const Levels *levels, int pieces,
                         bool halving);
