#include "mf/plan.h"

#include <stdlib.h>

#include "base/host.h"
#include "base/random.h"
#include "mf/draft.h"

/* Assumed: a row is a hub if it has this many times the ratings of its side's average row. */
enum {
    HUB_FACTOR = 4
};

typedef bool part_builder(pk_draft *draft);

static bool cut_batches(pk_draft *draft)
{
    pk_mf_part *part = draft->part;
    part->task_count = (part->rating_count + PK_BATCH_RATINGS - 1) / PK_BATCH_RATINGS;
    part->task_starts = pk_host_array(part->task_count + 1, sizeof(uint32_t), draft->error);
    for (uint32_t task = 0; task <= part->task_count && part->task_starts; task++) {
        part->task_starts[task] = PK_MIN(task * PK_BATCH_RATINGS, part->rating_count);
    }
    return part->task_starts != NULL;
}

static bool build_hogwild(pk_draft *draft)
{
    draft->part->walk = PK_WALK_UNLOCKED;
    return cut_batches(draft);
}

static bool build_edge_locked(pk_draft *draft)
{
    draft->part->walk = PK_WALK_BOTH_LOCKS;
    return cut_batches(draft);
}

static bool build_node_locked(pk_draft *draft)
{
    draft->part->walk = PK_WALK_USER_LOCKS;
    return pk_draft_sort_by_item(draft);
}

static part_builder *const builders[PK_SCHEDULE_COUNT] = {
    [PK_SCHEDULE_EDGE_LOCKED] = build_edge_locked,
    [PK_SCHEDULE_NODE_LOCKED] = build_node_locked,
    [PK_SCHEDULE_MATCHING_EDGE] = pk_draft_matching_by_edge,
    [PK_SCHEDULE_MATCHING_NODE] = pk_draft_matching_by_node,
    [PK_SCHEDULE_SUBGRAPH] = pk_draft_subgraph_matching,
    [PK_SCHEDULE_DIAGONAL] = pk_draft_diagonal,
    [PK_SCHEDULE_BLOCK_DIAGONAL] = pk_draft_block_diagonal,
    [PK_SCHEDULE_HOGWILD] = build_hogwild,
};

static uint64_t hub_degree(const uint32_t *degrees, uint32_t rows, uint32_t rating_count)
{
    uint32_t rated_rows = 0;
    for (uint32_t row = 0; row < rows; row++) {
        rated_rows += degrees[row] > 0;
    }
    return (uint64_t)HUB_FACTOR * rating_count / PK_MAX(rated_rows, 1);
}

/* Keys each rating 1 if it lies in the dense region, touching a hub, and otherwise 0. */
static bool classify(pk_draft *draft, uint32_t *dense_count)
{
    const pk_mf_part *part = draft->part;
    uint32_t *degrees = pk_draft_degrees(draft);
    if (!degrees) {
        return false;
    }
    const uint32_t *item_degrees = degrees + draft->users;
    uint64_t user_hub = hub_degree(degrees, draft->users, part->rating_count);
    uint64_t item_hub = hub_degree(item_degrees, draft->items, part->rating_count);
    *dense_count = 0;
    for (uint32_t index = 0; index < part->rating_count; index++) {
        pk_rating rating = part->ratings[index];
        draft->keys[index] =
            degrees[rating.user] > user_hub || item_degrees[rating.item] > item_hub;
        *dense_count += draft->keys[index];
    }
    free(degrees);
    return true;
}

/* A hub would need as many matchings as it has ratings, but a tile takes them in one run. The rest
 * need few matchings, each wide enough to fill a device. */
static bool build_hybrid(pk_mf_plan *plan, pk_draft *draft)
{
    uint32_t dense_count = 0;
    if (!classify(draft, &dense_count)) {
        return false;
    }
    pk_mf_part *sparse = &plan->parts[0];
    if (dense_count == 0) {
        return pk_draft_matching_by_edge(draft);
    }
    if (dense_count == sparse->rating_count) {
        return pk_draft_block_diagonal(draft);
    }
    pk_mf_part *dense = &plan->parts[plan->part_count++];
    dense->ratings = pk_host_array(dense_count, sizeof(pk_rating), draft->error);
    if (!dense->ratings) {
        return false;
    }
    uint32_t count = sparse->rating_count;
    sparse->rating_count = 0;
    for (uint32_t index = 0; index < count; index++) {
        pk_mf_part *region = draft->keys[index] ? dense : sparse;
        region->ratings[region->rating_count++] = sparse->ratings[index];
    }
    pk_draft dense_draft = *draft;
    dense_draft.part = dense;
    return pk_draft_matching_by_edge(draft) && pk_draft_block_diagonal(&dense_draft);
}

/* On a CPU tiles were measured fastest, with hubs or without. On a GPU the choice is assumed. */
static bool choose_schedule(pk_draft *draft, pk_schedule *schedule)
{
    if (draft->appetite->has_deep_cache) {
        *schedule = PK_SCHEDULE_BLOCK_DIAGONAL;
        return true;
    }
    uint32_t dense_count = 0;
    bool classified = classify(draft, &dense_count);
    *schedule = dense_count > 0 ? PK_SCHEDULE_HYBRID : PK_SCHEDULE_MATCHING_EDGE;
    return classified;
}

static uint32_t widest_round(const pk_mf_part *part)
{
    if (part->walk != PK_WALK_ROUNDS) {
        return part->task_count;
    }
    uint32_t widest = 0;
    for (uint32_t round = 0; round < part->round_count; round++) {
        widest = PK_MAX(widest, part->round_starts[round + 1] - part->round_starts[round]);
    }
    return widest;
}

bool pk_mf_plan_build(pk_mf_plan *plan, const pk_ratings *train, pk_schedule schedule,
                      const pk_mf_appetite *appetite, uint64_t seed, pk_error *error)
{
    uint32_t count = (uint32_t)train->count;
    *plan = (pk_mf_plan){.schedule = schedule, .part_count = 1, .parts[0].rating_count = count};
    pk_draft draft = {&plan->parts[0], train->users, train->items, appetite, NULL, error};
    draft.keys = pk_host_array(count, sizeof(uint32_t), error);
    draft.part->ratings = pk_host_array(count, sizeof(pk_rating), error);
    bool ok = draft.keys && draft.part->ratings;

    pk_draw order = pk_random(seed, pk_stream(PK_DRAW_PLAN_ORDER, 0), 0);
    for (uint32_t index = 0; index < count && ok; index++) {
        draft.keys[index] = pk_permute(index, count, order);
    }
    /* A loop of its own, so that the cache misses overlap. */
    for (uint32_t index = 0; index < count && ok; index++) {
        draft.part->ratings[index] = train->entries[draft.keys[index]];
    }
    ok = ok && (schedule != PK_SCHEDULE_AUTO || choose_schedule(&draft, &plan->schedule));
    ok = ok && (plan->schedule == PK_SCHEDULE_HYBRID ? build_hybrid(plan, &draft)
                                                     : builders[plan->schedule](&draft));
    for (uint32_t index = 0; index < plan->part_count && ok; index++) {
        plan->parts[index].widest_round = widest_round(&plan->parts[index]);
    }
    free(draft.keys);
    return ok;
}

void pk_mf_plan_clear(pk_mf_plan *plan)
{
    for (uint32_t index = 0; index < plan->part_count; index++) {
        free(plan->parts[index].ratings);
        free(plan->parts[index].task_starts);
        free(plan->parts[index].round_starts);
        free(plan->parts[index].rating_rounds);
    }
    plan->part_count = 0;
}
