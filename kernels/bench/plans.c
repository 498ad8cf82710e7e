#include "bench/plans.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/host.h"
#include "bench/inputs.h"
#include "kernels/mf_estimate.h"
#include "mf/plan.h"

/* Published, for the SXM board. */
enum {
    H100_MULTIPROCESSORS = 132
};

static bool print_row(const pk_ratings *ratings, pk_schedule schedule, uint32_t workers,
                      pk_error *error)
{
    pk_mf_options options = pk_mf_default_options();
    options.schedule = schedule;
    pk_mf_appetite appetite = pk_mf_gpu_appetite(workers);
    pk_mf_plan plan;
    bool built = pk_mf_plan_build(&plan, ratings, &options, &appetite, error);
    if (built) {
        const pk_mf_figures *figures = &plan.figures;
        printf("| %s%s | %" PRIu64 " | %" PRIu64 " | %" PRIu64 " | %.1f%% |\n",
               schedule == PK_SCHEDULE_AUTO ? "auto: " : "", pk_schedule_name(plan.schedule),
               figures->barriers, figures->chain, figures->least_chain, 100 * figures->occupancy);
        fflush(stdout);
    }
    pk_mf_plan_clear(&plan);
    return built;
}

static bool print_table(const bench_input *input, pk_error *error)
{
    const bench_shape *shape = &input->shape;
    uint32_t workers = pk_mf_gpu_workers(H100_MULTIPROCESSORS, shape->rank);
    printf("\n## %s: %zu ratings of %u users and %u items, k = %u, %u workers\n\n", input->name,
           input->ratings, shape->users, shape->items, shape->rank, workers);
    printf("| Schedule | Barriers | Chain | Least chain | Occupancy |\n|---|---|---|---|---|\n");
    pk_ratings ratings = {shape->users, shape->items, input->ratings, NULL};
    bool ok = pk_ratings_generate(&ratings, input->kind, 1, error);
    for (pk_schedule schedule = 0; schedule < PK_SCHEDULE_COUNT && ok; schedule++) {
        ok = print_row(&ratings, schedule, workers, error);
    }
    pk_ratings_clear(&ratings);
    return ok;
}

bool bench_plans(pk_error *error)
{
    printf("# Plans for an H100\n");
    for (size_t index = 0; index < PK_COUNT_OF(bench_inputs); index++) {
        if (!print_table(&bench_inputs[index], error)) {
            return false;
        }
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           PK_FAIL(error, PK_ERROR_OUTPUT, "cannot write the results");
}
