/* The schedules made of maximal matchings. Giving each rating the first round that neither of its
 * rows has used yields them all at once: a rating is left out of a round only if it conflicts. */
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "mf/draft.h"

/* The rounds that one row is busy in, a bit each. */
typedef struct {
    uint64_t *words;
    uint32_t word_count;
    uint32_t full_words; /* the leading words that have no free round */
} round_set;

static uint64_t word_of(const round_set *set, uint32_t word)
{
    return word < set->word_count ? set->words[word] : 0;
}

static uint32_t first_free_round(const round_set *user, const round_set *item)
{
    for (uint32_t word = PK_MAX(user->full_words, item->full_words);; word++) {
        uint64_t free_rounds = ~(word_of(user, word) | word_of(item, word));
        if (free_rounds) {
            return word * 64 + (uint32_t)__builtin_ctzll(free_rounds);
        }
    }
}

static bool take_round(round_set *set, uint32_t round, pk_error *error)
{
    if (!set->words || round / 64 >= set->word_count) {
        uint32_t word_count = round / 64 + 1 + set->word_count / 2;
        uint64_t *words = pk_host_array(word_count, sizeof *words, error);
        if (!words) {
            return false;
        }
        for (uint32_t word = 0; set->words && word < set->word_count; word++) {
            words[word] = set->words[word];
        }
        free(set->words);
        set->words = words;
        set->word_count = word_count;
    }
    set->words[round / 64] |= UINT64_C(1) << round % 64;
    while (word_of(set, set->full_words) == UINT64_MAX) {
        set->full_words++;
    }
    return true;
}

/* Sets the key of each rating to its round. Every task is matched apart, in rounds after those of
 * the task before; tasks share no item and are sorted by user, so one set serves all users. */
static bool match_tasks(pk_draft *draft)
{
    pk_mf_part *part = draft->part;
    round_set *items = pk_host_array(draft->items, sizeof *items, draft->error);
    if (!items) {
        return false;
    }
    round_set user = {0};
    bool ok = true;
    for (uint32_t task = 0; task < part->task_count; task++) {
        uint32_t first_round = part->round_count;
        uint32_t begin = part->task_starts[task];
        for (uint32_t index = begin; index < part->task_starts[task + 1] && ok; index++) {
            const pk_rating *rating = &part->ratings[index];
            if (index == begin || rating->user != rating[-1].user) {
                free(user.words);
                user = (round_set){0};
            }
            uint32_t round = first_free_round(&user, &items[rating->item]);
            ok = take_round(&user, round, draft->error) &&
                 take_round(&items[rating->item], round, draft->error);
            draft->keys[index] = first_round + round;
            part->round_count = PK_MAX(part->round_count, first_round + round + 1);
        }
    }
    for (uint32_t item = 0; item < draft->items; item++) {
        free(items[item].words);
    }
    free(items);
    free(user.words);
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

static int descending(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first < second) - (first > second);
}

/* Returns each item's place when the busiest comes first, for the caller to free. */
static uint32_t *rank_items(const pk_draft *draft)
{
    uint32_t *ranks = pk_draft_degrees(draft);
    uint64_t *order = pk_host_array(draft->items, sizeof *order, draft->error);
    if (!ranks || !order) {
        free(ranks);
        free(order);
        return NULL;
    }
    for (uint32_t item = 0; item < draft->items; item++) {
        order[item] = (uint64_t)ranks[draft->users + item] << 32 | item;
    }
    qsort(order, draft->items, sizeof *order, descending);
    for (uint32_t rank = 0; rank < draft->items; rank++) {
        ranks[(uint32_t)order[rank]] = rank;
    }
    free(order);
    return ranks;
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
    uint32_t *ranks = rank_items(draft);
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
