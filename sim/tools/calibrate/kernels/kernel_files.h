/* `calibrate kernels`, from its files to its files. */
#pragma once

#include "io/json.h"

/* Lists are NULL-terminated. The texts may be NULL. */
typedef struct {
    const char *const *tables, *const *gpus, *const *overrides;
    const char *like, *predict, *source;
    const char *out, *plot;
} PdKernelRequest;

/* Returns what kernel_report.h describes. */
json_t *pd_kernels_calibrate(const PdKernelRequest *request, GError **error);
