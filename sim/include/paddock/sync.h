/* Synchronisation policies decide when a worker may begin its next iteration. */
#ifndef PADDOCK_SYNC_H
#define PADDOCK_SYNC_H

#include <paddock/policy.h>

typedef struct PdSyncView {
    const PdHost *host;
    int workers;
    const int *id; /* each worker's lasting id */
    double now_s;
    const int64_t *iteration; /* how many iterations of each worker have been applied */
    int64_t slowest;          /* the least of those */
} PdSyncView;

typedef struct PdSyncHooks {
    /* Once, before the first iteration. Optional. */
    void (*start)(void *state, const PdSyncView *view);
    /* Asked when a worker falls idle, and again each time that `slowest` grows. Required. */
    bool (*may_start)(void *state, const PdSyncView *view, int worker);
} PdSyncHooks;

#endif
