/* Contention policies choose each node's remedy for RDMA traffic that competes for its memory. */
#ifndef PADDOCK_CONTENTION_H
#define PADDOCK_CONTENTION_H

#include <paddock/policy.h>

typedef struct PdContentionView PdContentionView;
typedef struct PdRemedy PdRemedy;

typedef struct PdContentionHooks {
    void (*choose)(void *state, const PdContentionView *view, PdRemedy *remedy);
} PdContentionHooks;

#endif
