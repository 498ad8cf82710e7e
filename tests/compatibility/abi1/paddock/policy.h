/* A policy is a loadable module that exports one constant PdPolicy named `paddock_policy`.
 *
 * Views, decisions, hook tables and the descriptor only grow at their ends, so a built module
 * keeps working with later releases. */
#ifndef PADDOCK_POLICY_H
#define PADDOCK_POLICY_H

#include <paddock/host.h>
#include <paddock/option.h>

#define PD_ABI 1

typedef enum PdPolicyKind {
    PD_POLICY_BATCH,
    PD_POLICY_SYNC,
    PD_POLICY_ALLREDUCE,
    PD_POLICY_CONTENTION,
} PdPolicyKind;

enum {
    PD_CLAIRVOYANT = 1 << 0,    /* sees the simulator's truth, and decides at no cost */
    PD_RECONSTRUCTION = 1 << 1, /* our reading of a source that leaves details out */
};

typedef struct PdPolicy {
    uint32_t abi;
    uint32_t size;
    PdPolicyKind kind;
    const void *hooks; /* the kind's hook table */
    size_t hooks_size;

    const char *name;
    const char *summary;
    const char *source; /* the paper or program that it follows */
    uint32_t flags;

    /* The host allocates `state_size` zeroed bytes, writes the options into them, and passes
     * them to every hook. When a job's membership changes, its policies start afresh. */
    size_t state_size;
    const PdOption *options;     /* may be NULL */
    void (*finish)(void *state); /* frees what did not come from host->alloc; may be NULL */
} PdPolicy;

#define PD_EXPORT __attribute__((visibility("default")))

/* Opens a descriptor: PD_EXPORT const PdPolicy paddock_policy = {PD_POLICY(kind, hooks), ...}; */
#define PD_POLICY(policy_kind, table)                                                              \
    .abi = PD_ABI, .size = sizeof(PdPolicy), .kind = (policy_kind), .hooks = &(table),             \
    .hooks_size = sizeof(table)

#endif
