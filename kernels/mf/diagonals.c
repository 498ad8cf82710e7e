/* The diagonal schedule: entries on one wrapped diagonal share no row. */
#include "base/host.h"
#include "mf/draft.h"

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
