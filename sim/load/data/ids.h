/* Numbers the texts that name users, items or classes. Spellings that only a spreadsheet or an
 * editor would tell apart are one id: 7, 007 and 7.0, or an accent composed and apart. */
#pragma once

#include "base/error.h"

typedef struct {
    GPtrArray *spellings; /* each number's first */
    GArray *by_value;     /* of uint32_t: the number of each id that is a small whole number */
    GArray *is_known;     /* of uint64_t: a bit for each of those */
    GHashTable *numbers;  /* of other ids: from every spelling, and from its plain form */
    GStringChunk *keys;
} PdIds;

PdIds pd_ids_new(void);
void pd_ids_clear(PdIds *ids);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PdIds, pd_ids_clear)

/* A new id gets the next number, from 0. `text` must be UTF-8. */
uint32_t pd_ids_number(PdIds *ids, const char *text);

/* The same in two steps, for millions of texts. Each id has one code, which is quicker to get than
 * its number. Codes turn into numbers fastest in a loop of their own, where cache misses overlap.
 */
uint32_t pd_ids_code(PdIds *ids, const char *text);
uint32_t pd_ids_decode(const PdIds *ids, uint32_t code);

/* Sorts `spellings`, shorter ones first so that numbers keep their order. Returns the new place of
 * each number. */
uint32_t *pd_ids_sort(PdIds *ids);
