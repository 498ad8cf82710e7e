/* Loads policy modules: shared libraries, and Python files. They stay loaded for the life of the
 * process, so one whose file has changed since then is refused. */
#pragma once

#include "scenario/policy_choice.h"

/* "batch", "sync" and so on. */
const char *pd_policy_kind_name(PdPolicyKind kind);

/* Loads a module of any kind, and checks its stamp and descriptor. Loading runs its code, so a path
 * that comes from a file must have passed load/consent.h. */
const PdPolicy *pd_module_open(const char *path, GError **error);

/* The paths of all shipped modules, by kind and name. */
GPtrArray *pd_module_list(void);

/* The names of the shipped policies, none of which is loaded. They are interned. */
GPtrArray *pd_module_names(void);

/* A shipped policy of any kind by its name, or the module at a path. */
const PdPolicy *pd_module_find(const char *name_or_path, GError **error);

/* The same, but it refuses a policy of another kind. */
const PdPolicy *pd_module_find_of_kind(const char *name_or_path, PdPolicyKind kind, GError **error);

/* Whether those two take a reference for a path. */
bool pd_module_is_path(const char *reference);
