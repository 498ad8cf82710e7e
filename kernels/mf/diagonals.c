/* The schedules made of diagonals: entries, or tiles, on one wrapped diagonal share no row. */
#include <math.h>
#include <stdlib.h>

#include "base/host.h"
#include "mf/draft.h"

/* Assumed: with fewer ratings to a tile, the barriers cost more than the updates. */
enum {
    LEAST_TILE_RATINGS = 8
};

/* Gives a repeated (user, item) pair a round of its own, on a further lap of the diagonals. The
 * ratings must be sorted by both ids. Returns the number of laps. */
static uint64_t key_by_diagonal(pk_draft *draft, uint32_t diagonals)
{
    uint64_t laps = 1;
    uint32_t lap = 0;
    for (uint32_t index = 0; index < draft->part->rating_count; index++) {
        const pk_rating *rating = &draft->part->ratings[index];
        bool repeats =
            index > 0 && rating->user == rating[-1].user && rating->item == rating[-1].item;
        lap = repeats ? lap + 1 : 0;
        laps = PK_MAX(laps, lap + 1);
        draft->keys[index] =
            lap * diagonals + (rating->item + diagonals - rating->user) % diagonals;
    }
    return laps;
}

bool pk_draft_diagonal(pk_draft *draft)
{
    if (!pk_draft_sort_by_item(draft) || !pk_draft_sort_by_user(draft)) {
        return false;
    }
    uint32_t diagonals = PK_MAX(draft->users, draft->items);
    uint64_t laps = key_by_diagonal(draft, diagonals);
    if (laps * diagonals > PK_MAX_RATINGS) {
        return PK_FAIL(draft->error, PK_ERROR_INPUT,
                       "one pair is rated %llu times, too often for the diagonal schedule",
                       (unsigned long long)laps);
    }
    return pk_draft_sort(draft, (uint32_t)(laps * diagonals)) && pk_draft_spread_rounds(draft);
}

/* Replaces each row's degree by its stripe. Stripes are runs of rows with equal shares of the
 * ratings, so that tiles are even and their rows close in memory. */
static void cut_stripes(uint32_t *rows, uint32_t row_count, uint32_t rating_count, uint32_t stripes)
{
    uint64_t before = 0;
    for (uint32_t row = 0; row < row_count; row++) {
        uint32_t degree = rows[row];
        rows[row] = (uint32_t)((before + degree / 2) * stripes / rating_count);
        before += degree;
    }
}

static bool sort_into_tiles(pk_draft *draft, uint32_t stripes)
{
    pk_mf_part *part = draft->part;
    uint32_t *user_stripes = pk_draft_degrees(draft);
    if (!user_stripes) {
        return false;
    }
    uint32_t *item_stripes = user_stripes + draft->users;
    cut_stripes(user_stripes, draft->users, part->rating_count, stripes);
    cut_stripes(item_stripes, draft->items, part->rating_count, stripes);
    for (uint32_t index = 0; index < part->rating_count; index++) {
        uint32_t down = user_stripes[part->ratings[index].user];
        uint32_t across = item_stripes[part->ratings[index].item];
        draft->keys[index] = (across + stripes - down) % stripes * stripes + down;
    }
    free(user_stripes);
    return pk_draft_sort(draft, stripes * stripes);
}

bool pk_draft_block_diagonal(pk_draft *draft)
{
    pk_mf_part *part = draft->part;
    uint32_t worthwhile = (uint32_t)sqrt((double)part->rating_count / LEAST_TILE_RATINGS);
    uint32_t stripes = PK_MAX(1, PK_MIN(draft->appetite->stripes, worthwhile));
    /* Within a tile, a CPU streams the longer side from memory while the shorter stays in cache.
     * A GPU keeps an item in registers for as long as its ratings last. */
    bool by_user = draft->appetite->has_deep_cache && draft->users > draft->items;
    if (!(by_user ? pk_draft_sort_by_user(draft) : pk_draft_sort_by_item(draft)) ||
        !sort_into_tiles(draft, stripes)) {
        return false;
    }
    part->walk = PK_WALK_ROUNDS;
    part->round_count = stripes;
    part->round_starts = pk_host_array(stripes + 1, sizeof(uint32_t), draft->error);
    for (uint32_t round = 0; round <= stripes && part->round_starts; round++) {
        part->round_starts[round] = round * stripes;
    }
    return part->round_starts != NULL;
}
