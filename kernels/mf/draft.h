/* A part of a plan while it is being built, and the steps that the schedules share. */
#pragma once

#include "base/random.h"
#include "mf/plan.h"

typedef struct {
    pk_mf_part *part; /* holds the ratings, in random order at first */
    uint32_t users;
    uint32_t items;
    const uint32_t *degrees; /* the count of ratings in each row, users first */
    uint32_t busiest;        /* the highest of them */
    const pk_mf_appetite *appetite;
    pk_draw order;  /* picks the random order */
    uint32_t *keys; /* one a rating, for pk_draft_sort */
    pk_error *error;
} pk_draft;

/* Sorts the ratings, and any `rating_rounds`, stably by `keys`, which are below `key_count`. Each
 * key becomes a task, empty or not. */
bool pk_draft_sort(pk_draft *draft, uint32_t key_count);
bool pk_draft_sort_by_user(pk_draft *draft);
bool pk_draft_sort_by_item(pk_draft *draft);

/* Makes a round of each task that is not empty, and shares its ratings among the workers. */
bool pk_draft_spread_rounds(pk_draft *draft);

/* Makes a round of each task, and shares it likewise, but never parts ratings with equal `keys`.
 * Those must be neighbours. */
bool pk_draft_pack_rounds(pk_draft *draft);

/* Returns the place of each of `count` rows when the busiest comes first, for the caller to free.
 * Of equals, the later row comes first. */
uint32_t *pk_draft_rank_rows(const pk_draft *draft, uint32_t first_row, uint32_t count);

/* The floor of the chain of any schedule without races. */
uint32_t pk_draft_least_chain(const pk_draft *draft);

/* The figures of the completed part, when `workers` of the device's workers walk it. */
bool pk_draft_figures(const pk_draft *draft, uint32_t workers, pk_mf_figures *figures);

/* The conflict-free schedules. Each completes the part. */
bool pk_draft_matching_by_edge(pk_draft *draft);
bool pk_draft_matching_by_node(pk_draft *draft);
bool pk_draft_subgraph_matching(pk_draft *draft);
bool pk_draft_diagonal(pk_draft *draft);
bool pk_draft_stars(pk_draft *draft);

/* The same, but in place: it needs no `keys`, and takes the ratings in any order. */
bool pk_draft_block_diagonal(pk_draft *draft);
