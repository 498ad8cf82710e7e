/* Sets of rounds, such as those that one row is busy in, for putting ratings in the first round
 * that can take them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/error.h"

/* A bit for each round up to the highest in the set. All zeroes is the empty set. */
typedef struct {
    uint64_t *words;
    uint32_t word_count;
    uint32_t full_words; /* the leading words that have every bit set */
} pk_round_set;

bool pk_round_set_add(pk_round_set *set, uint32_t round, pk_error *error);

/* Empties the set and frees its memory. */
void pk_round_set_clear(pk_round_set *set);

/* The first round that is in none of the sets. */
uint32_t pk_first_round_outside(const pk_round_set *const *sets, size_t set_count);
