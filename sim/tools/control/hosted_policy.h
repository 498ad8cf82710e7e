/* A batch policy that steers a real job. It is told and asked in the messages that the `external`
 * policy sends. */
#pragma once

#include "io/json.h"
#include "scenario/policy_choice.h"

typedef struct PdHostedPolicy PdHostedPolicy;

/* `start` is the first message. The choice must outlive the result. */
PdHostedPolicy *pd_hosted_policy_new(const PdPolicyChoice *choice, uint32_t seed,
                                     const json_t *start, GError **error);
void pd_hosted_policy_free(PdHostedPolicy *hosted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdHostedPolicy, pd_hosted_policy_free)

/* Shows the policy a `decide` message's observations, and returns its `batch` and `events`. */
json_t *pd_hosted_policy_decide(PdHostedPolicy *hosted, const json_t *question, GError **error);
