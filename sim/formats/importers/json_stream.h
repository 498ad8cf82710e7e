/* Reads a JSON document that is mostly one long list, holding one item of it at a time. */
#pragma once

#include "formats/json.h"

typedef bool (*PdJsonVisit)(void *data, const json_t *item, GError **error);

/* The list is the document itself, or its member `key`. Each item goes to `visit`, whose error
 * gets the item's line. Returns the document with that list empty. All numbers are read as reals,
 * and of keys that repeat the last counts. */
json_t *pd_json_stream(const char *path, size_t limit, const char *key, PdJsonVisit visit,
                       void *data, GError **error);
