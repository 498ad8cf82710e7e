#include "mf/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "mf/draft.h"

/* Assumed: Hogwild loses most updates once its workers outnumber the rows they could be on. */
enum {
    HOGWILD_ROWS_PER_WORKER = 4
};

/* Assumed: a grid barrier takes about 2 us, and an update that waits for a row from the
 * second-level cache about a third of a microsecond. */
enum {
    UPDATES_PER_GPU_BARRIER = 6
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
    [PK_SCHEDULE_HYBRID] = pk_draft_stars,
    [PK_SCHEDULE_HOGWILD] = build_hogwild,
};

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

static uint32_t workers_for(const pk_draft *draft, pk_schedule schedule)
{
    if (schedule != PK_SCHEDULE_HOGWILD || draft->appetite->has_deep_cache) {
        return draft->appetite->workers;
    }
    uint32_t room = PK_MIN(draft->users, draft->items) / HOGWILD_ROWS_PER_WORKER + 1;
    return PK_MIN(draft->appetite->workers, room);
}

static bool copy_shuffled(pk_draft *draft, const pk_rating *ratings)
{
    uint32_t count = draft->part->rating_count;
    draft->keys = pk_host_array(count, sizeof(uint32_t), draft->error);
    if (!draft->keys) {
        return false;
    }
    for (uint32_t index = 0; index < count; index++) {
        draft->keys[index] = pk_permute(index, count, draft->order);
    }
    /* A loop of its own, so that the cache misses overlap. */
    for (uint32_t index = 0; index < count; index++) {
        draft->part->ratings[index] = ratings[draft->keys[index]];
    }
    return true;
}

/* Gives the draft its ratings, in the state that the plan's builder expects. */
static bool take_ratings(const pk_mf_plan *plan, pk_draft *draft, const pk_ratings *train)
{
    pk_mf_part *part = draft->part;
    part->rating_count = (uint32_t)train->count;
    if (plan->borrows_ratings) {
        part->ratings = train->entries;
        return true;
    }
    part->ratings = pk_host_array(train->count, sizeof(pk_rating), draft->error);
    if (!part->ratings) {
        return false;
    }
    if (plan->schedule == PK_SCHEDULE_BLOCK_DIAGONAL) {
        memcpy(part->ratings, train->entries, train->count * sizeof(pk_rating));
        return true;
    }
    return copy_shuffled(draft, train->entries);
}

/* Completes a plan that has only its schedule. Each call works on its own copy of the draft. */
static bool build(pk_mf_plan *plan, pk_draft draft, const pk_ratings *train)
{
    draft.part = &plan->part;
    plan->workers = workers_for(&draft, plan->schedule);
    bool built = take_ratings(plan, &draft, train) && builders[plan->schedule](&draft);
    free(draft.keys);
    if (!built) {
        return false;
    }
    plan->part.widest_round = widest_round(&plan->part);
    return pk_draft_figures(&draft, plan->workers, &plan->figures);
}

uint64_t pk_mf_gpu_duration(uint64_t barriers, uint64_t chain)
{
    return UPDATES_PER_GPU_BARRIER * barriers + chain;
}

static uint64_t duration_of(const pk_mf_plan *plan)
{
    return pk_mf_gpu_duration(plan->figures.barriers, plan->figures.chain);
}

/* Builds both stars and tiles, and keeps the quicker. The other conflict-free schedules are not
 * worth their planning, since they need a round for each rating of the busiest row. */
static bool build_quickest(pk_mf_plan *plan, const pk_draft *draft, const pk_ratings *train)
{
    plan->schedule = PK_SCHEDULE_HYBRID;
    pk_mf_plan tiles = {.schedule = PK_SCHEDULE_BLOCK_DIAGONAL};
    bool built = build(plan, *draft, train) && build(&tiles, *draft, train);
    if (built && duration_of(&tiles) < duration_of(plan)) {
        pk_mf_plan_clear(plan);
        *plan = tiles;
    } else {
        pk_mf_plan_clear(&tiles);
    }
    return built;
}

/* Returns the highest degree. */
static uint32_t count_degrees(const pk_ratings *train, uint32_t *degrees)
{
    uint32_t *item_degrees = degrees + train->users;
    for (size_t index = 0; index < train->count; index++) {
        degrees[train->entries[index].user]++;
        item_degrees[train->entries[index].item]++;
    }
    uint32_t busiest = 0;
    for (uint32_t row = 0; row < train->users + train->items; row++) {
        busiest = PK_MAX(busiest, degrees[row]);
    }
    return busiest;
}

pk_mf_appetite pk_mf_gpu_appetite(uint32_t workers)
{
    /* Each worker keeps one item in registers, and takes one tile a round. */
    return (pk_mf_appetite){.workers = workers, .group_items = workers, .stripes = workers};
}

bool pk_mf_plan_build(pk_mf_plan *plan, const pk_ratings *train, const pk_mf_options *options,
                      const pk_mf_appetite *appetite, pk_error *error)
{
    *plan = (pk_mf_plan){.schedule = options->schedule};
    if (appetite->has_deep_cache) {
        /* On a CPU tiles were measured fastest, with hubs or without. */
        if (plan->schedule == PK_SCHEDULE_AUTO) {
            plan->schedule = PK_SCHEDULE_BLOCK_DIAGONAL;
        }
        plan->borrows_ratings =
            options->borrow_ratings && plan->schedule == PK_SCHEDULE_BLOCK_DIAGONAL;
    }
    uint32_t *degrees = pk_host_array(train->users + train->items, sizeof *degrees, error);
    if (!degrees) {
        return false;
    }
    const pk_draft draft = {
        .users = train->users,
        .items = train->items,
        .degrees = degrees,
        .busiest = count_degrees(train, degrees),
        .appetite = appetite,
        .order = pk_random(options->seed, pk_stream(PK_DRAW_PLAN_ORDER, 0), 0),
        .error = error,
    };
    bool built = plan->schedule == PK_SCHEDULE_AUTO ? build_quickest(plan, &draft, train)
                                                    : build(plan, draft, train);
    free(degrees);
    return built;
}

void pk_mf_plan_clear(pk_mf_plan *plan)
{
    if (!plan->borrows_ratings) {
        free(plan->part.ratings);
    }
    free(plan->part.task_starts);
    free(plan->part.round_starts);
    free(plan->part.rating_rounds);
    plan->part = (pk_mf_part){0};
}
