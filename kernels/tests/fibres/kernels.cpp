/* The GPU back ends, compiled for fibres. */
// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/attention.cu"
#include "cuda/dense.cu"
#include "cuda/mf.cu"
#include "cuda/passes.cu"
#include "cuda/products.cu"
#include "cuda/runtime.cu"
// NOLINTEND(bugprone-suspicious-include)
