#include "calibrate/rig.h"

#include <math.h>

#include "base/host.h"

/* Assumed: a launch takes microseconds, so it is nothing beside a recording this long. */
static const double recording_s = 2e-3;

/* Assumed: no call is faster, and a clock too coarse to time one must not give it a time of 0. */
static const double least_call_s = 1e-7;

bool pk_rig_open(pk_rig *rig, pk_dense *dense, const pk_operation *operations, size_t count,
                 pk_error *error)
{
    size_t bytes = 0;
    for (size_t index = 0; index < count; index++) {
        pk_call call = pk_call_describe(&operations[index]);
        bytes = PK_MAX(bytes, pk_call_bytes(&call));
    }
    *rig = (pk_rig){.dense = dense, .arena.runtime = dense->backend->runtime};
    rig->block = pk_arena_add(&rig->arena, NULL, bytes, error);
    return rig->block != NULL;
}

void pk_rig_close(pk_rig *rig)
{
    pk_arena_clear(&rig->arena);
}

static bool time_launches(pk_rig *rig, size_t launches, double *spent_s, pk_error *error)
{
    pk_dense *dense = rig->dense;
    dense->backend->start_clock(dense);
    for (size_t launch = 0; launch < launches; launch++) {
        if (rig->recorded_calls > 0) {
            dense->backend->replay(dense);
        } else {
            pk_dense_call(dense, &rig->call);
        }
    }
    double elapsed_s = 0;
    if (!dense->backend->stop_clock(dense, &elapsed_s, error)) {
        return false;
    }
    double calls = (double)launches * PK_MAX(rig->recorded_calls, 1);
    rig->call_s = fmax(elapsed_s / calls, least_call_s);
    *spent_s += calls * rig->call_s;
    return true;
}

bool pk_rig_load(pk_rig *rig, const pk_operation *operation, pk_error *error)
{
    if (!rig->dense->backend->supports(rig->dense, operation, error)) {
        return false;
    }
    rig->dense->failed = false; /* the last kernel's failure is not this one's */
    rig->recorded_calls = 0;
    rig->call = pk_call_describe(operation);
    pk_call_place(&rig->call, rig->block);
    pk_dense_prepare(rig->dense, &rig->call);
    double spent_s = 0;
    return time_launches(rig, 1, &spent_s, error);
}

void pk_rig_record(pk_rig *rig)
{
    const pk_dense_backend *backend = rig->dense->backend;
    uint32_t calls = (uint32_t)ceil(recording_s / rig->call_s);
    bool is_recorded = backend->record && backend->record(rig->dense, &rig->call, calls);
    rig->recorded_calls = is_recorded ? calls : 0;
}

bool pk_rig_time_window(pk_rig *rig, double window_s, double *spent_s, pk_error *error)
{
    double launch_s = rig->call_s * PK_MAX(rig->recorded_calls, 1);
    return time_launches(rig, (size_t)fmax(round(window_s / launch_s), 1), spent_s, error);
}
