/* Ratings in memory, with dense ids, and generators of synthetic ones. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/error.h"

/* Ratings, and users plus items, are indexed in 32 bits with room to step past the end. */
#define PK_MAX_RATINGS 2000000000U

typedef struct {
    uint32_t user;
    uint32_t item;
    float value;
} pk_rating;

typedef struct {
    uint32_t users; /* every user id is below this */
    uint32_t items;
    size_t count;
    pk_rating *entries;
} pk_ratings;

typedef enum {
    PK_GRAPH_SCALE_FREE, /* power-law degrees on both sides, as in recommendation data */
    PK_GRAPH_ROAD,       /* small even degrees between neighbours on a grid */
    PK_GRAPH_UNIFORM,    /* every pair equally likely */
} pk_graph_kind;

/* Fails, naming the entry, unless all ids are in range and all values finite. */
bool pk_ratings_check(const pk_ratings *ratings, pk_error *error);

/* Fills `ratings->entries` for the `users`, `items` and `count` that the caller has set, which may
 * cover at most a quarter of the matrix. Pairs are distinct and in random order. Values are a
 * hidden rank-4 model plus noise, so that there is something to learn. Release with
 * pk_ratings_clear. */
bool pk_ratings_generate(pk_ratings *ratings, pk_graph_kind kind, uint64_t seed, pk_error *error);

/* Frees entries that came from pk_ratings_generate. */
void pk_ratings_clear(pk_ratings *ratings);
