/* The plans themselves, so that a conflict is found even if no run happens to trip over it, and
 * their figures. */
#include <string.h>

#include "base/host.h"
#include "kernels/mf_estimate.h"
#include "mf/plan.h"
#include "tests/check.h"
#include "tests/replay.h"

/* Small groups and few stripes, so that a small input has several of each. */
static const pk_mf_appetite small_gpu = {.workers = 7, .group_items = 16, .stripes = 5};
static const pk_mf_appetite cpu = {
    .workers = 2, .group_items = 16, .stripes = 8, .has_deep_cache = true};

/* 132 multiprocessors, of 3 blocks, of 256 threads, at 32 threads a worker. */
enum {
    H100_WORKERS = 3168
};

static void *kept_copy(const void *array, size_t count, size_t element_bytes)
{
    return memcpy(test_array(count, element_bytes), array, count * element_bytes);
}

/* A plan in test_arrays. It is all zeroes if it could not be built. */
static pk_mf_plan plan_of(const pk_ratings *ratings, pk_schedule schedule, pk_mf_appetite appetite)
{
    test_context("%s, %zu ratings of %u by %u, %u workers", pk_schedule_name(schedule),
                 ratings->count, ratings->users, ratings->items, appetite.workers);
    pk_mf_options options = pk_mf_default_options();
    options.schedule = schedule;
    pk_mf_plan built;
    pk_mf_plan kept = {0};
    if (pk_mf_plan_build(&built, ratings, &options, &appetite, &test_error)) {
        kept = built;
        pk_mf_part *part = &kept.part;
        part->ratings = kept_copy(part->ratings, part->rating_count, sizeof(pk_rating));
        part->task_starts = kept_copy(part->task_starts, part->task_count + 1, sizeof(uint32_t));
        if (part->round_starts) {
            part->round_starts =
                kept_copy(part->round_starts, part->round_count + 1, sizeof(uint32_t));
        }
        if (part->rating_rounds) {
            part->rating_rounds =
                kept_copy(part->rating_rounds, part->rating_count, sizeof(uint32_t));
        }
    }
    pk_mf_plan_clear(&built);
    return kept;
}

/* Every user rates every item, in order. */
static pk_ratings full_matrix(uint32_t users, uint32_t items)
{
    uint32_t count = users * items;
    pk_ratings ratings = {users, items, count, test_array(count, sizeof(pk_rating))};
    for (uint32_t index = 0; index < count; index++) {
        ratings.entries[index] = (pk_rating){index / items, index % items, 1};
    }
    return ratings;
}

static uint32_t busiest_row(const pk_ratings *ratings)
{
    uint32_t *degrees = test_array(ratings->users + ratings->items, sizeof *degrees);
    uint32_t busiest = 0;
    for (size_t index = 0; index < ratings->count; index++) {
        uint32_t user = ++degrees[ratings->entries[index].user];
        uint32_t item = ++degrees[ratings->users + ratings->entries[index].item];
        busiest = PK_MAX(busiest, PK_MAX(user, item));
    }
    return busiest;
}

typedef struct {
    uint32_t round;
    uint32_t worker;
} turn;

/* When each rating is applied on a GPU, and by whom. */
static turn *turns_of(const pk_mf_plan *plan)
{
    const pk_mf_part *part = &plan->part;
    turn *turns = test_array(part->rating_count, sizeof *turns);
    uint32_t round = 0;
    for (uint32_t task = 0; task < part->task_count; task++) {
        round += part->round_starts && task == part->round_starts[round + 1];
        for (uint32_t index = part->task_starts[task]; index < part->task_starts[task + 1];
             index++) {
            if (part->round_starts) {
                turns[index] = (turn){round, (task - part->round_starts[round]) % plan->workers};
            } else {
                turns[index] = (turn){part->rating_rounds[index], task};
            }
        }
    }
    return turns;
}

typedef void plan_check(const pk_mf_plan *plan, const pk_ratings *ratings);

static void check_every_conflict_free_plan(plan_check *check)
{
    pk_ratings repeated = full_matrix(9, 40);
    for (size_t index = 0; index < repeated.count; index++) {
        repeated.entries[index].item %= 3;
    }
    const pk_ratings inputs[] = {
        replay_ratings(PK_GRAPH_SCALE_FREE, 300, 200, 2000),
        replay_ratings(PK_GRAPH_ROAD, 300, 200, 2000),
        replay_ratings(PK_GRAPH_UNIFORM, 40, 500, 2000),
        full_matrix(70, 80),
        repeated,
    };
    const pk_mf_appetite appetites[] = {small_gpu, pk_mf_gpu_appetite(1), pk_mf_gpu_appetite(100)};
    for (const pk_ratings *ratings = inputs; ratings < inputs + PK_COUNT_OF(inputs); ratings++) {
        for (size_t device = 0; device < PK_COUNT_OF(appetites); device++) {
            for (pk_schedule schedule = PK_SCHEDULE_MATCHING_EDGE; schedule <= PK_SCHEDULE_HYBRID;
                 schedule++) {
                pk_mf_plan plan = plan_of(ratings, schedule, appetites[device]);
                CHECK(plan.part.walk == PK_WALK_ROUNDS || plan.part.walk == PK_WALK_STREAMS);
                check(&plan, ratings);
            }
        }
    }
}

static void check_conflict_free(const pk_mf_plan *plan, const pk_ratings *ratings)
{
    const pk_mf_part *part = &plan->part;
    CHECK(part->task_starts[part->task_count] == ratings->count);
    CHECK(part->widest_round <= plan->workers);
    const turn *turns = turns_of(plan);
    size_t rows = ratings->users + ratings->items;
    uint32_t *owners = test_array(part->round_count * rows, sizeof *owners);
    for (uint32_t index = 0; index < part->rating_count; index++) {
        pk_rating rating = part->ratings[index];
        uint32_t owner = turns[index].worker + 1;
        /* A stream keeps its items through every round. */
        size_t item_round = part->rating_rounds ? 0 : turns[index].round;
        uint32_t *user = &owners[turns[index].round * rows + rating.user];
        uint32_t *item = &owners[item_round * rows + ratings->users + rating.item];
        CHECK((*user == 0 || *user == owner) && (*item == 0 || *item == owner));
        *user = *item = owner;
    }
}

static void no_two_workers_share_a_row_in_a_round(void)
{
    check_every_conflict_free_plan(check_conflict_free);
}

/* Plays the epoch on a clock that ticks once an update. */
static void check_figures(const pk_mf_plan *plan, const pk_ratings *ratings)
{
    const turn *turns = turns_of(plan);
    size_t workers = plan->workers;
    uint32_t *updates = test_array(plan->part.round_count * workers, sizeof *updates);
    for (size_t index = 0; index < ratings->count; index++) {
        updates[turns[index].round * workers + turns[index].worker]++;
    }
    uint64_t ticks = 0;
    for (uint32_t round = 0; round < plan->part.round_count; round++) {
        uint64_t start = ticks;
        for (size_t worker = 0; worker < workers; worker++) {
            ticks = PK_MAX(ticks, start + updates[round * workers + worker]);
        }
    }
    double even_share = (double)ratings->count / (double)workers;
    CHECK(plan->figures.barriers + 1 == plan->part.round_count);
    CHECK(plan->figures.chain == ticks);
    CHECK_NEAR(plan->figures.least_chain, fmax(busiest_row(ratings), ceil(even_share)), 0);
    CHECK(plan->figures.chain >= plan->figures.least_chain);
    CHECK_NEAR(plan->figures.occupancy, even_share / (double)ticks, 1e-12);
}

static void the_figures_are_those_of_playing_the_plan(void)
{
    check_every_conflict_free_plan(check_figures);
}

static void check_plan(pk_mf_plan plan, uint64_t barriers, uint64_t chain, double occupancy)
{
    CHECK(plan.figures.barriers == barriers);
    CHECK(plan.figures.chain == chain);
    CHECK_NEAR(plan.figures.occupancy, occupancy, 1e-12);
}

static void a_full_matrix_has_the_figures_of_its_geometry(void)
{
    pk_ratings ratings = full_matrix(40, 40);
    /* 40 diagonals of 40 entries, at 6 for the busiest of 7 workers. */
    check_plan(plan_of(&ratings, PK_SCHEDULE_DIAGONAL, small_gpu), 39, 240, 1600.0 / (240 * 7));
    /* 5 diagonals of 8 by 8 tiles, for 5 of the 7 workers. */
    check_plan(plan_of(&ratings, PK_SCHEDULE_BLOCK_DIAGONAL, small_gpu), 4, 320, 5.0 / 7);
    /* 8 diagonals of 8 tiles, which 2 threads share evenly. */
    check_plan(plan_of(&ratings, PK_SCHEDULE_BLOCK_DIAGONAL, cpu), 7, 800, 1);
    /* 25 batches of 64, at 4 for the busiest worker. */
    check_plan(plan_of(&ratings, PK_SCHEDULE_EDGE_LOCKED, small_gpu), 0, 256, 1600.0 / (256 * 7));
    /* Hogwild uses only 40 / 4 + 1 of 100 workers, so some take 3 batches. */
    check_plan(plan_of(&ratings, PK_SCHEDULE_HOGWILD, pk_mf_gpu_appetite(100)), 0, 192,
               1600.0 / (192 * 100));
}

static void a_lone_hub_is_one_star_but_a_matching_for_each_rating(void)
{
    const pk_ratings inputs[] = {full_matrix(500, 1), full_matrix(1, 500)};
    for (const pk_ratings *hub = inputs; hub < inputs + PK_COUNT_OF(inputs); hub++) {
        check_plan(plan_of(hub, PK_SCHEDULE_HYBRID, small_gpu), 0, 500, 1.0 / 7);
        check_plan(plan_of(hub, PK_SCHEDULE_MATCHING_EDGE, small_gpu), 499, 500, 1.0 / 7);
        check_plan(plan_of(hub, PK_SCHEDULE_NODE_LOCKED, small_gpu), 0, 500, 1.0 / 7);
    }
}

/* Each of 4 items takes a different quarter of the 400 users in each of 4 rounds. */
static void hubs_that_share_their_leaves_run_side_by_side(void)
{
    pk_ratings ratings = full_matrix(400, 4);
    pk_mf_plan plan = plan_of(&ratings, PK_SCHEDULE_HYBRID, small_gpu);
    /* First fit may miss that, but by less than twice. One after another they would take 1600. */
    CHECK(plan.figures.barriers >= 3 && plan.figures.barriers < 7);
    CHECK(plan.figures.least_chain == 400 && plan.figures.chain < 800);
}

/* The busiest row needs a round for each rating, and greedy colouring needs under twice that. */
static void check_round_count(pk_graph_kind kind, pk_schedule schedule)
{
    pk_ratings ratings = replay_ratings(kind, 300, 200, 2000);
    uint32_t rounds = plan_of(&ratings, schedule, small_gpu).part.round_count;
    CHECK(rounds >= busiest_row(&ratings) && rounds < 2 * busiest_row(&ratings));
}

static void matchings_are_as_few_as_greedy_colouring_promises(void)
{
    check_round_count(PK_GRAPH_SCALE_FREE, PK_SCHEDULE_MATCHING_EDGE);
    check_round_count(PK_GRAPH_ROAD, PK_SCHEDULE_MATCHING_NODE);
}

static uint64_t duration_of(pk_mf_plan plan)
{
    return pk_mf_gpu_duration(plan.figures.barriers, plan.figures.chain);
}

static void auto_on_an_h100_nears_the_floor(void)
{
    const pk_mf_appetite h100 = pk_mf_gpu_appetite(H100_WORKERS);
    pk_ratings hubs = replay_ratings(PK_GRAPH_SCALE_FREE, 24000, 6000, 300000);
    pk_mf_plan plan = plan_of(&hubs, PK_SCHEDULE_AUTO, h100);
    CHECK_NEAR((double)plan.figures.chain / busiest_row(&hubs), 1, 0.03);
    CHECK_NEAR((double)duration_of(plan) / busiest_row(&hubs), 1, 0.1);

    /* Every row has 8 ratings. */
    pk_ratings roads = replay_ratings(PK_GRAPH_ROAD, 100000, 100000, 800000);
    plan = plan_of(&roads, PK_SCHEDULE_AUTO, h100);
    CHECK(plan.figures.occupancy > 0.95);
    CHECK(plan.figures.barriers <= 8);
}

static void auto_on_a_gpu_is_the_quickest_of_stars_tiles_and_matchings(void)
{
    const pk_ratings inputs[] = {
        replay_ratings(PK_GRAPH_SCALE_FREE, 3000, 1000, 20000),
        replay_ratings(PK_GRAPH_ROAD, 2000, 2000, 8000),
        replay_ratings(PK_GRAPH_UNIFORM, 1000, 1000, 4000),
        full_matrix(64, 64),
    };
    const pk_schedule rivals[] = {PK_SCHEDULE_HYBRID, PK_SCHEDULE_BLOCK_DIAGONAL,
                                  PK_SCHEDULE_MATCHING_EDGE};
    bool chosen[PK_SCHEDULE_COUNT] = {false};
    for (const pk_ratings *ratings = inputs; ratings < inputs + PK_COUNT_OF(inputs); ratings++) {
        for (uint32_t workers = 4; workers <= 4096; workers *= 4) {
            pk_mf_plan choice = plan_of(ratings, PK_SCHEDULE_AUTO, pk_mf_gpu_appetite(workers));
            chosen[choice.schedule] = true;
            for (size_t rival = 0; rival < PK_COUNT_OF(rivals); rival++) {
                pk_mf_plan other = plan_of(ratings, rivals[rival], pk_mf_gpu_appetite(workers));
                CHECK(duration_of(choice) <= duration_of(other));
            }
        }
    }
    CHECK(chosen[PK_SCHEDULE_HYBRID] && chosen[PK_SCHEDULE_BLOCK_DIAGONAL]);
}

/* A tile is four strands that take turns, each in order of user. The input is sorted, so a user's
 * items would otherwise always rise. */
static void check_tile_order(uint32_t users, uint32_t items)
{
    pk_ratings ratings = full_matrix(users, items);
    pk_mf_part part = plan_of(&ratings, PK_SCHEDULE_AUTO, cpu).part;
    const uint32_t strands = 4;
    double pairs = 0;
    double rises = 0;
    double waits = 0;
    for (uint32_t task = 0; task < part.task_count; task++) {
        for (uint32_t index = part.task_starts[task] + strands; index < part.task_starts[task + 1];
             index++) {
            pk_rating before = part.ratings[index - strands];
            pk_rating after = part.ratings[index];
            waits += part.ratings[index - 1].user == after.user;
            CHECK(before.user <= after.user);
            pairs += before.user == after.user;
            rises += before.user == after.user && before.item < after.item;
        }
    }
    /* Three deviations of as many tosses of a coin. */
    CHECK_NEAR(rises / pairs, 0.5, 1.5 / sqrt(pairs));
    CHECK(waits < pairs / 10);
}

static void a_cpus_tiles_follow_the_longer_side_and_shuffle_the_other(void)
{
    check_tile_order(400, 80);
    check_tile_order(48, 32);
}

static void borrowed_ratings_are_put_in_the_order_of_a_copy(void)
{
    pk_ratings ratings = replay_ratings(PK_GRAPH_SCALE_FREE, 300, 200, 5000);
    size_t bytes = ratings.count * sizeof(pk_rating);
    const pk_rating *given = kept_copy(ratings.entries, ratings.count, sizeof(pk_rating));
    pk_mf_plan copied = plan_of(&ratings, PK_SCHEDULE_AUTO, cpu);
    CHECK(copied.part.ratings && memcmp(ratings.entries, given, bytes) == 0);

    pk_mf_options options = pk_mf_default_options();
    options.borrow_ratings = true;
    pk_mf_plan plan;
    bool built = pk_mf_plan_build(&plan, &ratings, &options, &cpu, &test_error);
    bool is_in_place = plan.part.ratings == ratings.entries;
    pk_mf_plan_clear(&plan);
    CHECK(built && is_in_place);
    CHECK(memcmp(ratings.entries, copied.part.ratings, bytes) == 0);
}

static void the_estimate_is_near_autos_plan(void)
{
    /* Users, items, ratings and workers. The first four have a calibration's proportions. */
    const uint32_t sizes[][4] = {
        {410, 102, 5120, H100_WORKERS},           {1639, 409, 20480, 4 * H100_WORKERS},
        {26215, 6553, 327680, H100_WORKERS},      {26215, 6553, 327680, 40},
        {4000, 20000, 400000, H100_WORKERS},      {10000, 10000, 200000, 960},
        {20000, 4000, 1000000, 4 * H100_WORKERS}, {50000, 100, 200000, H100_WORKERS},
    };
    for (size_t index = 0; index < PK_COUNT_OF(sizes); index++) {
        const uint32_t *size = sizes[index];
        pk_ratings ratings = replay_ratings(PK_GRAPH_SCALE_FREE, size[0], size[1], size[2]);
        pk_mf_plan plan = plan_of(&ratings, PK_SCHEDULE_AUTO, pk_mf_gpu_appetite(size[3]));
        pk_mf_estimate estimate = pk_mf_estimate_plan(size[0], size[1], size[2], size[3]);
        CHECK_NEAR(estimate.chain / (double)plan.figures.chain, 1, 0.1);
        CHECK_NEAR(estimate.barriers / (double)plan.figures.barriers, 1, 0.25);
    }
    CHECK(pk_mf_estimate_plan(0, 10, 10, 10).chain == 0);
    CHECK(pk_mf_estimate_plan(10, 10, 10, 0).barriers == 0);
}

static void short_rows_give_a_gpu_more_workers(void)
{
    CHECK(pk_mf_gpu_workers(132, 32) == 4 * H100_WORKERS);
    CHECK(pk_mf_gpu_workers(132, 33) == 2 * H100_WORKERS);
    CHECK(pk_mf_gpu_workers(132, 128) == H100_WORKERS);
    CHECK(pk_mf_gpu_workers(132, PK_MF_MAX_RANK) == H100_WORKERS);
}

int main(void)
{
    RUN(no_two_workers_share_a_row_in_a_round);
    RUN(the_figures_are_those_of_playing_the_plan);
    RUN(a_full_matrix_has_the_figures_of_its_geometry);
    RUN(a_lone_hub_is_one_star_but_a_matching_for_each_rating);
    RUN(hubs_that_share_their_leaves_run_side_by_side);
    RUN(matchings_are_as_few_as_greedy_colouring_promises);
    RUN(auto_on_an_h100_nears_the_floor);
    RUN(auto_on_a_gpu_is_the_quickest_of_stars_tiles_and_matchings);
    RUN(a_cpus_tiles_follow_the_longer_side_and_shuffle_the_other);
    RUN(borrowed_ratings_are_put_in_the_order_of_a_copy);
    RUN(the_estimate_is_near_autos_plan);
    RUN(short_rows_give_a_gpu_more_workers);
    return test_finish();
}
