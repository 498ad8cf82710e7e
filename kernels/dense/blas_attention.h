/* Attention on the CPU, forward and backward, in fp32. It takes a strip of queries at a time, so
 * that their scores stay in the cache. Only its products use several threads. */
#pragma once

#include "kernels/dense.h"

void pk_blas_attention(pk_dense *dense, const pk_call *call);
