/* Times a user's PyTorch model on this machine, and drafts its workload. */
#pragma once

#include "io/node.h"

typedef struct {
    const char *program;
    const char *const *options; /* NAME=VALUE, ended by NULL */
    const char *device;
    const char *gpu_type; /* that the times are listed under; NULL for the device's own name */
    int threads, repeats;
    int largest_batch;
    const char *folder; /* that the workload will be in, and that it names the program from */
} PdTorchRequest;

/* The batches timed are 2, 4, 8 and so on, until the largest or until memory runs out. */
PdNode *pd_torch_workload_draft(const PdTorchRequest *request, GError **error);
