/* The values of --set. */
#pragma once

#include "io/node.h"

/* Splits "a.b=VALUE" into its path and its parsed value. */
PdNode *pd_override_parse(const char *assignment, char **path, GError **error);

/* The block of a policy that the user typed, with its options as NULL-terminated assignments. */
PdNode *pd_typed_policy_block(const char *name_or_path, const char *const *options, GError **error);
