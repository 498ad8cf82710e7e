/* Loads policy modules. They stay loaded for the life of the process. */
#pragma once

#include "formats/node.h"
#include "scenario/scenario.h"

/* "batch", "sync" and so on. */
const char *pd_policy_kind_name(PdPolicyKind kind);

/* Loads a module of any kind, and checks its descriptor. */
const PdPolicy *pd_module_open(const char *path, GError **error);

/* The paths of all shipped modules, by kind and name. */
GPtrArray *pd_module_list(void);

/* A shipped policy of any kind by its name, or the module at a path. */
const PdPolicy *pd_module_find(const char *name_or_path, GError **error);

/* Reads a block such as {policy: saddle, scale: false}, or a bare name. `block` may be NULL, which
 * chooses `usual`. The platform's `tuning`, if not NULL, gives defaults by policy name.
 * `host_keys`, if not NULL, are further keys that the block may have. */
bool pd_policy_choice_read(PdNode *block, PdPolicyKind kind, const char *usual,
                           const PdNode *tuning, const PdOption *host_keys, void *host_target,
                           PdPolicyChoice *choice, GError **error);
