/* What limits a plan's speed: its barriers, and the chain of updates that run one after another. A
 * round lasts as long as its busiest worker, so the chain is the sum of those workers' updates. */
#include <stdlib.h>

#include "base/host.h"
#include "mf/draft.h"

static uint32_t divide_up(uint32_t total, uint32_t shares)
{
    return (total + shares - 1) / shares;
}

uint32_t pk_draft_least_chain(const pk_draft *draft)
{
    return PK_MAX(draft->busiest, divide_up(draft->part->rating_count, draft->appetite->workers));
}

/* A CPU thread takes a run of the round's tasks. On a GPU no round has more tasks than workers, so
 * that each run is one task, or none. */
static uint64_t chain_of_rounds(const pk_mf_part *part, uint32_t workers)
{
    uint64_t chain = 0;
    for (uint32_t round = 0; round < part->round_count; round++) {
        const uint32_t *tasks = &part->task_starts[part->round_starts[round]];
        uint64_t task_count = part->round_starts[round + 1] - part->round_starts[round];
        uint64_t runs = PK_MIN(task_count, workers);
        uint32_t longest = 0;
        for (uint64_t run = 0; run < runs; run++) {
            uint32_t begin = tasks[task_count * run / runs];
            uint32_t end = tasks[task_count * (run + 1) / runs];
            longest = PK_MAX(longest, end - begin);
        }
        chain += longest;
    }
    return chain;
}

static bool find_chain_of_streams(const pk_mf_part *part, uint64_t *chain, pk_error *error)
{
    uint32_t *longest = pk_host_array(part->round_count, sizeof *longest, error);
    if (!longest) {
        return false;
    }
    for (uint32_t task = 0; task < part->task_count; task++) {
        uint32_t begin = part->task_starts[task];
        for (uint32_t index = begin; index < part->task_starts[task + 1]; index++) {
            uint32_t round = part->rating_rounds[index];
            if (round != part->rating_rounds[begin]) {
                begin = index;
            }
            longest[round] = PK_MAX(longest[round], index + 1 - begin);
        }
    }
    *chain = 0;
    for (uint32_t round = 0; round < part->round_count; round++) {
        *chain += longest[round];
    }
    free(longest);
    return true;
}

/* Workers take batches in turn. At best the one short batch comes last. */
static uint32_t chain_of_batches(const pk_mf_part *part, uint32_t workers)
{
    uint32_t turns = divide_up(part->task_count, workers);
    uint32_t before_last_turn = (turns - 1) * PK_BATCH_RATINGS;
    uint32_t left = part->rating_count - before_last_turn * workers;
    return before_last_turn + PK_MIN(left, PK_BATCH_RATINGS);
}

bool pk_draft_figures(const pk_draft *draft, uint32_t workers, pk_mf_figures *figures)
{
    const pk_mf_part *part = draft->part;
    figures->barriers = part->round_count > 0 ? part->round_count - 1 : 0;
    figures->least_chain = pk_draft_least_chain(draft);
    switch (part->walk) {
    case PK_WALK_UNLOCKED:
        figures->chain = chain_of_batches(part, workers);
        break;
    case PK_WALK_BOTH_LOCKS:
        figures->chain = PK_MAX(figures->least_chain, chain_of_batches(part, workers));
        break;
    case PK_WALK_USER_LOCKS:
        figures->chain = figures->least_chain;
        break;
    case PK_WALK_ROUNDS:
        figures->chain = chain_of_rounds(part, workers);
        break;
    default:
        if (!find_chain_of_streams(part, &figures->chain, draft->error)) {
            return false;
        }
    }
    figures->occupancy = part->rating_count / ((double)figures->chain * draft->appetite->workers);
    return true;
}
