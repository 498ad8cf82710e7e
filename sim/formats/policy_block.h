/* Reads the choice of a policy, with its options. */
#pragma once

#include "formats/node.h"
#include "scenario/policy_choice.h"

/* Reads a block such as {policy: saddle, scale: false}, or a bare name. `block` may be NULL, which
 * chooses `usual`. The platform's `tuning`, if not NULL, gives defaults by policy name.
 * `host_keys`, if not NULL, are further keys that the block may have. */
bool pd_policy_choice_read(PdNode *block, PdPolicyKind kind, const char *usual,
                           const PdNode *tuning, const PdOption *host_keys, void *host_target,
                           PdPolicyChoice *choice, GError **error);
