/* The plans themselves, so that a conflict is found even if no run happens to trip over it. */
#include "base/host.h"
#include "mf/plan.h"
#include "tests/check.h"
#include "tests/replay.h"

/* Small groups and few stripes, so that a small input has several of each. */
static const pk_mf_appetite appetite = {.workers = 7, .group_items = 16, .stripes = 5};

typedef void plan_check(const pk_mf_plan *plan, const pk_ratings *ratings);

static void with_plan(pk_graph_kind kind, pk_schedule schedule, plan_check *check)
{
    test_context("%s", pk_schedule_name(schedule));
    pk_ratings ratings = replay_ratings(kind, 300, 200, 2000);
    pk_mf_plan plan;
    bool built = pk_mf_plan_build(&plan, &ratings, schedule, &appetite, 1, &test_error);
    if (built) {
        check(&plan, &ratings);
    }
    pk_mf_plan_clear(&plan);
    CHECK(built);
}

static void check_part(const pk_mf_part *part, const pk_ratings *ratings)
{
    CHECK(part->walk == PK_WALK_ROUNDS || part->walk == PK_WALK_STREAMS);
    size_t rows = ratings->users + ratings->items;
    uint32_t *owners = test_array(part->round_count * rows, sizeof *owners);
    uint32_t round = 0;
    for (uint32_t task = 0; task < part->task_count; task++) {
        round += part->round_starts && task == part->round_starts[round + 1];
        for (uint32_t index = part->task_starts[task]; index < part->task_starts[task + 1];
             index++) {
            pk_rating rating = part->ratings[index];
            size_t when = part->rating_rounds ? part->rating_rounds[index] : round;
            uint32_t *user = &owners[when * rows + rating.user];
            /* A stream keeps its items through every round. */
            uint32_t *item =
                &owners[(part->rating_rounds ? 0 : when) * rows + ratings->users + rating.item];
            CHECK((*user == 0 || *user == task + 1) && (*item == 0 || *item == task + 1));
            *user = *item = task + 1;
        }
    }
}

static void check_conflict_free(const pk_mf_plan *plan, const pk_ratings *ratings)
{
    size_t count = 0;
    for (uint32_t index = 0; index < plan->part_count; index++) {
        const pk_mf_part *part = &plan->parts[index];
        check_part(part, ratings);
        count += part->task_starts[part->task_count];
    }
    CHECK(count == ratings->count);
}

static void no_two_tasks_of_a_round_share_a_row(void)
{
    for (pk_schedule schedule = PK_SCHEDULE_MATCHING_EDGE; schedule <= PK_SCHEDULE_HYBRID;
         schedule++) {
        with_plan(PK_GRAPH_SCALE_FREE, schedule, check_conflict_free);
        with_plan(PK_GRAPH_ROAD, schedule, check_conflict_free);
    }
}

/* The busiest row needs a round for each rating, and greedy colouring needs under twice that. */
static void check_round_count(const pk_mf_plan *plan, const pk_ratings *ratings)
{
    uint32_t *degrees = test_array(ratings->users + ratings->items, sizeof *degrees);
    uint32_t busiest = 0;
    for (size_t index = 0; index < ratings->count; index++) {
        uint32_t user = ++degrees[ratings->entries[index].user];
        uint32_t item = ++degrees[ratings->users + ratings->entries[index].item];
        busiest = PK_MAX(busiest, PK_MAX(user, item));
    }
    CHECK(plan->parts[0].round_count >= busiest && plan->parts[0].round_count < 2 * busiest);
}

static void matchings_are_as_few_as_greedy_colouring_promises(void)
{
    with_plan(PK_GRAPH_SCALE_FREE, PK_SCHEDULE_MATCHING_EDGE, check_round_count);
    with_plan(PK_GRAPH_ROAD, PK_SCHEDULE_MATCHING_NODE, check_round_count);
}

static void check_split(const pk_mf_plan *plan, const pk_ratings *ratings)
{
    CHECK(plan->schedule == PK_SCHEDULE_HYBRID && plan->part_count == 2);
    CHECK(plan->parts[1].rating_count < ratings->count / 2);
}

static void check_whole(const pk_mf_plan *plan, const pk_ratings *ratings)
{
    CHECK(plan->schedule == PK_SCHEDULE_MATCHING_EDGE);
    CHECK(plan->parts[0].rating_count == ratings->count);
}

static void auto_on_a_gpu_splits_off_a_dense_region_only_if_there_are_hubs(void)
{
    with_plan(PK_GRAPH_SCALE_FREE, PK_SCHEDULE_AUTO, check_split);
    with_plan(PK_GRAPH_ROAD, PK_SCHEDULE_AUTO, check_whole);
}

int main(void)
{
    RUN(no_two_tasks_of_a_round_share_a_row);
    RUN(matchings_are_as_few_as_greedy_colouring_promises);
    RUN(auto_on_a_gpu_splits_off_a_dense_region_only_if_there_are_hubs);
    return test_finish();
}
