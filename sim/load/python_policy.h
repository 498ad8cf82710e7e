/* Loads a policy that is written in Python. The external module of its kind runs it, under a
 * descriptor made from what the file says of itself. */
#pragma once

#include "scenario/policy_choice.h"

bool pd_is_python_policy(const char *path);

/* Runs the file at an absolute path to describe it, once in a process. The descriptor is yet to be
 * checked. */
const PdPolicy *pd_python_policy_open(const char *path, GError **error);

/* These go before and after the writing of options into a new state. They do nothing for a policy
 * that is not in Python. */
void pd_python_policy_bind(const PdPolicy *policy, void *state);
bool pd_python_policy_prepare(const PdPolicy *policy, void *state, GError **error);
