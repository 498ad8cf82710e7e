/* The test that every policy module must pass. In each of some awkward scenarios it must make
 * legal decisions, end in time without crashing, and give the same result twice. */
#pragma once

#include "formats/json.h"

/* `options` are NULL-terminated assignments to the policy's options. Returns the cases, each with
 * its fault if it has one, and how many failed. NULL for a module or options that do not load. */
json_t *pd_conformance_test(const char *name_or_path, const char *const *options, GError **error);
