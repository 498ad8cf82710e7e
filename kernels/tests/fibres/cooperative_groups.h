/* CUDA's grid barrier, on fibres. */
#pragma once

#include "cuda_runtime.h"

namespace cooperative_groups
{

struct grid_group {
    void sync() const
    {
        fibres::sync_grid();
    }
};

inline grid_group this_grid()
{
    return {};
}

} // namespace cooperative_groups
