/* Matrix-factorisation SGD under a choice of schedules, on a CPU or a GPU.
 *
 * The conflict-free schedules give the same bytes for the same seed, options and device. With
 * several workers the locked ones equal some serial order, which timing picks; Hogwild races. */
#pragma once

#include "kernels/device.h"
#include "kernels/mf_model.h"

typedef enum {
    PK_SCHEDULE_AUTO, /* one of the conflict-free schedules, chosen from the data and device */
    PK_SCHEDULE_EDGE_LOCKED,
    PK_SCHEDULE_NODE_LOCKED,
    PK_SCHEDULE_MATCHING_EDGE,
    PK_SCHEDULE_MATCHING_NODE,
    PK_SCHEDULE_SUBGRAPH,
    PK_SCHEDULE_DIAGONAL,
    PK_SCHEDULE_BLOCK_DIAGONAL,
    PK_SCHEDULE_HYBRID,
    PK_SCHEDULE_HOGWILD,
    PK_SCHEDULE_COUNT,
} pk_schedule;

/* "auto", "edge-locked", "node-locked", "matching-edge", "matching-node", "subgraph", "diagonal",
 * "block-diagonal", "hybrid" or "hogwild". */
const char *pk_schedule_name(pk_schedule schedule);

/* The reverse. The error lists the names. */
bool pk_schedule_parse(const char *name, pk_schedule *schedule, pk_error *error);

/* Steps and penalties apply to ratings scaled to unit deviation, so one setting suits any scale. */
typedef struct {
    pk_schedule schedule;
    uint32_t rank;
    uint32_t epochs; /* for the caller's loop; a trainer runs as many as it is asked to */
    bool biases;
    double step; /* in epoch t, counted from 0, the step is step / (1 + decay t) */
    double decay;
    double lambda;
    uint64_t seed;
    uint32_t threads;    /* as in pk_runtime.describe */
    bool record_commits; /* keep each epoch's order of updates, for checking; slow */
    /* Lets the trainer reorder the caller's training ratings and work on them, in place of a copy.
     * They must then outlast it. Only block-diagonal on a CPU makes use of this. */
    bool borrow_ratings;
} pk_mf_options;

pk_mf_options pk_mf_default_options(void);

/* The rule that a trainer applies in the given epoch, counted from 0. */
pk_mf_rule pk_mf_epoch_rule(const pk_mf_options *options, const pk_mf_model *model, uint32_t epoch);

typedef struct {
    pk_device device;
    pk_mf_model model;
    pk_schedule schedule; /* never auto */
    uint32_t workers;     /* CPU threads, or parts of warps */
    uint64_t rounds;      /* in an epoch; 0 for schedules that have none */
    uint64_t barriers;    /* one between each round and the next */
    /* The critical path: an epoch's updates that run one after another. Under locks it depends on
     * timing, and this is the least that it can be. */
    uint64_t chain;
    /* The floor of `chain` for every schedule but Hogwild: the busiest row's ratings, or an even
     * share for each of the device's workers if that is more. */
    uint64_t least_chain;
    double occupancy;    /* the share of the device's workers that are busy, along the chain */
    double scheduling_s; /* building the schedule, once, on the host */
} pk_mf_setup;

typedef struct {
    double train_rmse; /* both measured after the epoch */
    double test_rmse;  /* NaN without held-out ratings */
    double update_s;   /* the updates alone, without measuring the RMSE */
    double updates_per_s;
    uint64_t conflicts; /* failed attempts on a lock; Hogwild does not see its own */
} pk_mf_epoch;

typedef struct pk_mf_backend pk_mf_backend;
typedef struct pk_mf_trainer pk_mf_trainer;

/* Both return NULL if the back end was not built. A GPU that is missing is found, and is an error,
 * when a trainer is made. pk_mf_gpu is in the CUDA library. */
const pk_mf_backend *pk_mf_cpu(pk_error *error);
const pk_mf_backend *pk_mf_gpu(pk_error *error);

/* Builds the schedule and initialises the factors. The ratings are copied, unless
 * `borrow_ratings` is set. `held_out` may be NULL; its ids must lie within `train`'s `users` and
 * `items`, though they need not occur there. */
pk_mf_trainer *pk_mf_trainer_new(const pk_mf_backend *backend, const pk_ratings *train,
                                 const pk_ratings *held_out, const pk_mf_options *options,
                                 pk_error *error);
void pk_mf_trainer_free(pk_mf_trainer *trainer);

/* Valid until the trainer is freed. */
const pk_mf_setup *pk_mf_trainer_setup(const pk_mf_trainer *trainer);

/* Applies every rating once. Fails with PK_ERROR_DIVERGED if the training error blows up. */
bool pk_mf_trainer_epoch(pk_mf_trainer *trainer, pk_mf_epoch *report, pk_error *error);

/* Copies out the pk_mf_parameter_count floats of the setup's model. */
bool pk_mf_trainer_parameters(const pk_mf_trainer *trainer, float *parameters, pk_error *error);

/* Copies out the last epoch's ratings in the order they took effect. Needs `record_commits` and
 * room for every training rating; fails if the epoch made more or fewer updates than that. */
bool pk_mf_trainer_commits(const pk_mf_trainer *trainer, pk_rating *commits, pk_error *error);
