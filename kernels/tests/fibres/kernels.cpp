/* The GPU back ends, compiled for fibres. */
// NOLINTBEGIN(bugprone-suspicious-include)
#include "cuda/dense.cu"
#include "cuda/mf.cu"
#include "cuda/runtime.cu"
// NOLINTEND(bugprone-suspicious-include)
