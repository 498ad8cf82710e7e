/* One block of device memory, on which to time one dense call after another. */
#pragma once

#include "kernels/dense.h"

typedef struct {
    pk_dense *dense;
    pk_arena arena;
    void *block;
    pk_call call;
    uint32_t recorded_calls; /* in one launch; 0 while each call is launched by itself */
    double call_s;           /* as last timed */
} pk_rig;

/* Makes room for the largest of the operations. Close it whether or not this succeeds. */
bool pk_rig_open(pk_rig *rig, pk_dense *dense, const pk_operation *operations, size_t count,
                 pk_error *error);
void pk_rig_close(pk_rig *rig);

/* Prepares one of those operations and runs it once, which sets `call_s`. Fails if the device lacks
 * the kernel, or the kernel fails; the rig can then take another. */
bool pk_rig_load(pk_rig *rig, const pk_operation *operation, pk_error *error);

/* Has later windows launch many calls at once, if the back end can. The host's time to launch a
 * short kernel would otherwise hide the kernel's own. */
void pk_rig_record(pk_rig *rig);

/* Runs calls back to back for about `window_s`, going by `call_s`, which it then sets afresh. Adds
 * the time taken to `spent_s`. */
bool pk_rig_time_window(pk_rig *rig, double window_s, double *spent_s, pk_error *error);
