/* A clock for a collective whose edges cannot run ahead of each other, as NCCL's small buffers do
 * not let them. At each moment it advances at the pace that the collective would have alone on the
 * links as they then are. */
#pragma once

#include "train/world.h"

/* Lives inside its owner, who sets the first four and zeroes the rest. */
typedef struct {
    PdWorld *world;
    double (*duration_s)(void *data); /* of the whole collective, on the present links */
    PdCallback done;
    void *data;
    PdTimer timer;
    double whole_s, end_s; /* at the present pace */
} PdLockstep;

void pd_lockstep_start(PdLockstep *lockstep);
void pd_lockstep_cancel(PdLockstep *lockstep);
