/* MSCCL's XML, both ways. */
#pragma once

#include "plan/plan.h"

/* Runs the program on symbols, and returns the plan that moves the same values. A deadlock, a race
 * or a mix-up of chunks is a failure. `needs_buffers` is as in PdPlanNotes. */
PdPlan *pd_msccl_import(const char *path, bool *needs_buffers, GError **error);

#define PD_MSCCL_PROTOCOLS "Simple|LL|LL128"

typedef struct {
    const char *name;
    int protocol;   /* among PD_MSCCL_PROTOCOLS */
    int most_steps; /* in a thread block */
} PdMscclOptions;

/* The XML of a correct plan. It cannot deadlock, even if sends are not buffered. Routes are the
 * runtime's to choose, so `via` is lost. A limit that cannot be met is refused by name. */
char *pd_msccl_export(const PdPlan *plan, const PdMscclOptions *options, GError **error);
