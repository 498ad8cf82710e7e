/* A schedule made concrete: the ratings put in order and cut into tasks. The host builds it once,
 * and both back ends walk it in the same five ways. */
#pragma once

#include "kernels/mf.h"

/* Edge-locked keeps a task's worklist as one bit a rating. */
enum {
    PK_BATCH_RATINGS = 64
};

typedef enum {
    PK_WALK_UNLOCKED,   /* tasks in any order, racing */
    PK_WALK_BOTH_LOCKS, /* tasks in any order, locking each rating's user and item */
    PK_WALK_USER_LOCKS, /* a task is all of one item's ratings, so only users need locks */
    PK_WALK_ROUNDS,     /* the tasks of a round share no row; a barrier ends each round */
    PK_WALK_STREAMS,    /* task w is all that worker w does, each rating in its own round */
    PK_WALK_COUNT,
} pk_walk;

/* A task is a run of ratings that one worker applies in order. Each array of starts has one more
 * element, which is the end. */
typedef struct {
    pk_walk walk;
    uint32_t rating_count;
    uint32_t task_count;
    uint32_t round_count;
    uint32_t widest_round; /* the most tasks that can run at once */
    pk_rating *ratings;
    uint32_t *task_starts;   /* into `ratings` */
    uint32_t *round_starts;  /* into the tasks; PK_WALK_ROUNDS only */
    uint32_t *rating_rounds; /* PK_WALK_STREAMS only */
} pk_mf_part;

/* An epoch walks the parts one after another. Only hybrid has two. */
typedef struct {
    pk_schedule schedule;
    uint32_t part_count;
    pk_mf_part parts[2];
} pk_mf_plan;

/* What a device wants of a plan. */
typedef struct {
    uint32_t workers;
    uint32_t group_items; /* how many items' rows it can keep at hand */
    uint32_t stripes;     /* the most stripes a side that block-diagonal should cut */
    bool has_deep_cache;  /* a CPU, where the order of rows in memory matters most */
} pk_mf_appetite;

/* `train` must have passed pk_ratings_check. Clear the plan whether or not this succeeds. */
bool pk_mf_plan_build(pk_mf_plan *plan, const pk_ratings *train, pk_schedule schedule,
                      const pk_mf_appetite *appetite, uint64_t seed, pk_error *error);
void pk_mf_plan_clear(pk_mf_plan *plan);
