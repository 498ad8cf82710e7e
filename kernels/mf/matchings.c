/* The schedules made of maximal matchings. Giving each rating the first round that neither of its
 * rows has used yields them all at once: a rating is left out of a round only if it conflicts. */
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "mf/draft.h"
#include "mf/round_set.h"

/* Sets the key of each rating to its round. Every task is matched apart, in rounds after those of
 * the task before; tasks share no item and are sorted by user, so one set serves all users. */
static bool match_tasks(pk_draft *draft)
{
    pk_mf_part *part = draft->part;
    pk_round_set *items = pk_host_array(draft->items, sizeof *items, draft->error);
    if (!items) {
        return false;
    }
    pk_round_set user = {0};
    bool ok = true;
    for (uint32_t task = 0; task < part->task_count; task++) {
        uint32_t first_round = part->round_count;
        uint32_t begin = part->task_starts[task];
        for (uint32_t index = begin; index < part->task_starts[task + 1] && ok; index++) {
            const pk_rating *rating = &part->ratings[index];
            if (index == begin || rating->user != rating[-1].user) {
                pk_round_set_clear(&user);
            }
            const pk_round_set *busy[] = {&user, &items[rating->item]};
            uint32_t round = pk_first_round_outside(busy, PK_COUNT_OF(busy));
            ok = pk_round_set_add(&user, round, draft->error) &&
                 pk_round_set_add(&items[rating->item], round, draft->error);
            draft->keys[index] = first_round + round;
            part->round_count = PK_MAX(part->round_count, first_round + round + 1);
        }
    }
    for (uint32_t item = 0; item < draft->items; item++) {
        pk_round_set_clear(&items[item]);
    }
    free(items);
    pk_round_set_clear(&user);
    return ok;
}

bool pk_draft_matching_by_edge(pk_draft *draft)
{
    pk_mf_part *part = draft->part;
    if (!pk_draft_sort_by_user(draft)) {
        return false;
    }
    part->task_count = 1;
    part->task_starts[1] = part->rating_count;
    return match_tasks(draft) && pk_draft_sort(draft, part->round_count) &&
           pk_draft_spread_rounds(draft);
}

/* Matches groups of items one group after another, and deals each item to one worker for good. */
static bool deal_streams(pk_draft *draft, const uint32_t *ranks, uint32_t group_items)
{
    pk_mf_part *part = draft->part;
    for (uint32_t index = 0; index < part->rating_count; index++) {
        draft->keys[index] = ranks[part->ratings[index].item] / group_items;
    }
    if (!pk_draft_sort(draft, (draft->items - 1) / group_items + 1) || !match_tasks(draft)) {
        return false;
    }
    part->walk = PK_WALK_STREAMS;
    part->rating_rounds = pk_host_array(part->rating_count, sizeof(uint32_t), draft->error);
    if (!part->rating_rounds) {
        return false;
    }
    memcpy(part->rating_rounds, draft->keys, part->rating_count * sizeof(uint32_t));
    if (!pk_draft_sort(draft, part->round_count)) {
        return false;
    }
    for (uint32_t index = 0; index < part->rating_count; index++) {
        draft->keys[index] = ranks[part->ratings[index].item] % draft->appetite->workers;
    }
    return pk_draft_sort(draft, draft->appetite->workers);
}

static bool match_by_node(pk_draft *draft, uint32_t group_items)
{
    uint32_t *ranks = pk_draft_rank_rows(draft, draft->users, draft->items);
    bool ok = ranks && pk_draft_sort_by_user(draft) && deal_streams(draft, ranks, group_items);
    free(ranks);
    return ok;
}

bool pk_draft_matching_by_node(pk_draft *draft)
{
    return match_by_node(draft, draft->items);
}

bool pk_draft_subgraph_matching(pk_draft *draft)
{
    return match_by_node(draft, draft->appetite->group_items);
}
