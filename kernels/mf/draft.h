/* A part of a plan while it is being built, and the steps that the schedules share. */
#pragma once

#include "mf/plan.h"

typedef struct {
    pk_mf_part *part; /* holds the ratings, in random order at first */
    uint32_t users;
    uint32_t items;
    const pk_mf_appetite *appetite;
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

/* Returns the count of ratings in each row, users first, for the caller to free. */
uint32_t *pk_draft_degrees(const pk_draft *draft);

/* The conflict-free schedules. Each completes the part. */
bool pk_draft_matching_by_edge(pk_draft *draft);
bool pk_draft_matching_by_node(pk_draft *draft);
bool pk_draft_subgraph_matching(pk_draft *draft);
bool pk_draft_diagonal(pk_draft *draft);
bool pk_draft_block_diagonal(pk_draft *draft);
