/* The shapes of products, attention and MLPs that a calibration chooses from. All are assumed: they
 * span what training meets, and give a fit enough rows of each sort. Each list ends with zeroes. */
#pragma once

#include "kernels/mlp.h"

typedef struct {
    uint32_t batch, m, n, k;
} pk_product_shape;

typedef struct {
    uint32_t batch, heads, kv_heads, length, width;
    bool causal;
} pk_attention_shape;

extern const pk_product_shape pk_cpu_products[];
extern const pk_product_shape pk_gpu_products[];
extern const pk_attention_shape pk_cpu_attention[];
extern const pk_attention_shape pk_gpu_attention[];

/* The second list is timed at batches between those of the first. */
extern const pk_mlp_shape pk_mlps[];
extern const pk_mlp_shape pk_other_mlps[];
