/* How long a device takes over the kernels. Plain arithmetic: it needs no device, thread or BLAS.
 *
 * Every kernel has the same form of cost, and only what is counted differs:
 *
 *     seconds = calls call_s + flops flop_s + values value_s + bytes byte_s(reused_bytes)
 *
 * A model comes from a calibration (calibrate.h), from the profile that one wrote, or from a
 * datasheet. */
#pragma once

#include "kernels/mlp.h"

/* A byte costs more once the data outgrow a cache. `byte_s` is given at 256 KiB, 512 KiB and so
 * on to 256 MiB of reused data: linear in that size's logarithm between them, and flat outside. */
enum {
    PK_COST_KNOTS = 11,
    PK_COST_FIRST_KNOT_BYTES = 256 << 10
};

typedef struct {
    double call_s;
    double flop_s;
    double value_s;
    double byte_s[PK_COST_KNOTS];
} pk_cost_rates;

typedef enum {
    PK_KERNEL_MLP, /* the forward and backward passes */
    PK_KERNEL_FACTORISATION,
    PK_KERNEL_UPDATE,
    PK_KERNEL_REDUCTION,
    PK_KERNEL_COUNT,
} pk_kernel;

typedef struct {
    bool measured; /* false for an estimate */
    uint64_t memory_bytes;
    pk_cost_rates rates[PK_KERNEL_COUNT];
} pk_cost_model;

typedef struct {
    double flops_per_s; /* the peak, at the precision in use */
    double memory_bytes_per_s;
    uint64_t memory_bytes;
} pk_datasheet;

typedef struct {
    uint32_t users;
    uint32_t items;
    uint32_t rank;
} pk_mf_shape;

typedef struct {
    double calls;
    double flops;
    double values;
    double bytes;
    double reused_bytes;    /* what each call finds in the cache, if it fits */
    double footprint_bytes; /* the device memory that the work needs */
} pk_work;

/* "mlp", "factorisation", "update" or "reduction": the kernel's key in a profile. */
const char *pk_kernel_name(pk_kernel kernel);

/* Estimates a GPU from assumed shares of its peaks. Fails unless every figure is above 0. */
bool pk_cost_from_datasheet(pk_cost_model *model, const pk_datasheet *sheet, pk_error *error);

/* Makes every kernel `speedup` times as fast, and the model an estimate unless that is 1. */
bool pk_cost_speed_up(pk_cost_model *model, double speedup, pk_error *error);

/* For a model read from a file. Fails if a rate is negative or not finite, or a kernel is free. */
bool pk_cost_check(const pk_cost_model *model, pk_error *error);

/* The footprint includes the optimiser's velocity. `shape` must have passed pk_mlp_check_shape. */
pk_work pk_mlp_work(const pk_mlp_shape *shape, size_t samples);
pk_work pk_factorisation_work(const pk_mf_shape *shape, size_t updates);
pk_work pk_update_work(size_t parameters);
/* Adding one buffer of this size to another. */
pk_work pk_reduction_work(double bytes);

double pk_cost_s(const pk_cost_rates *rates, pk_work work);

/* pk_cost_s of these two kernels' work. A training step is the passes and then an update. */
double pk_cost_update_s(const pk_cost_model *model, size_t parameters);
double pk_cost_reduction_s(const pk_cost_model *model, double bytes);
