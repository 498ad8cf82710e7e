/* Reads the kernel that one row of a table of timings describes. */
#pragma once

#include "io/table.h"

#include <kernels/operation.h>

bool pd_timing_row_read(const PdTable *table, int row, pk_operation *operation, GError **error);
