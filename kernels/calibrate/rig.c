#include "calibrate/rig.h"

#include <math.h>
#include <stdlib.h>

#include "base/host.h"
#include "base/random.h"

/* Assumed: long beside a clock's resolution, and short beside a scheduler's time slice. */
static const double window_s = 1e-3;
static const double visit_s = 20e-3;
enum {
    MOST_CALLS = 1000,
    MOST_WINDOWS = 10
};

/* Assumed: small enough that no softmax saturates into denormals. */
static const float value_spread = 0.04F;

/* A step of 0 does all the work, and leaves every repeat the same parameters. */
static const pk_momentum_rule standing_rule = {.step = 0, .momentum = 0.9F, .weight_decay = 1e-4F};

static float *add_random(pk_arena *arena, size_t count, uint32_t entity, pk_error *error)
{
    float *values = pk_host_array(count, sizeof *values, error);
    if (!values) {
        arena->failed = true;
        return NULL;
    }
    pk_random_fill(1, pk_stream(PK_DRAW_WEIGHTS, entity), 0, value_spread, values, count);
    float *copy = pk_arena_add(arena, values, count * sizeof *values, error);
    free(values);
    return copy;
}

bool pk_rig_prepare(pk_rig *rig, pk_dense *dense, const pk_case *cases, size_t case_count,
                    pk_error *error)
{
    size_t floats = 0;
    size_t samples = 0;
    size_t inputs = 0;
    size_t scratch = 0;
    for (const pk_case *recipe = cases; recipe < cases + case_count; recipe++) {
        if (recipe->mlp.layers > 0) {
            floats = PK_MAX(floats, pk_mlp_parameter_count(&recipe->mlp));
            samples = PK_MAX(samples, recipe->count);
            inputs = PK_MAX(inputs, recipe->count * recipe->mlp.widths[0]);
            scratch = PK_MAX(scratch, pk_dense_scratch_count(&recipe->mlp, recipe->count));
        } else if (recipe->factorisation.rank == 0) {
            floats = PK_MAX(floats, recipe->count);
        }
    }
    *rig = (pk_rig){.dense = dense, .arena.runtime = dense->backend->runtime};
    rig->parameters = add_random(&rig->arena, floats, 0, error);
    rig->inputs = add_random(&rig->arena, inputs, 1, error);
    rig->gradient = pk_arena_add(&rig->arena, NULL, floats * sizeof(float), error);
    rig->velocity = pk_arena_add(&rig->arena, NULL, floats * sizeof(float), error);
    rig->scratch = pk_arena_add(&rig->arena, NULL, scratch * sizeof(float), error);
    rig->labels = pk_arena_add(&rig->arena, NULL, samples * sizeof(uint32_t), error);
    return !rig->arena.failed;
}

static void call_kernel(pk_rig *rig, pk_kernel kernel, const pk_case *recipe)
{
    pk_dense *dense = rig->dense;
    size_t floats = recipe->count;
    if (kernel == PK_KERNEL_REDUCTION) {
        dense->backend->sum(dense, rig->velocity, rig->gradient, floats);
        return;
    }
    if (kernel == PK_KERNEL_MLP) {
        pk_mlp_batch batch = {recipe->count, rig->inputs, rig->labels};
        pk_dense_gradient(dense, &recipe->mlp, rig->parameters, &batch, rig->scratch,
                          rig->gradient);
        floats = pk_mlp_parameter_count(&recipe->mlp);
    }
    dense->backend->update(dense, &standing_rule, rig->gradient, rig->velocity, rig->parameters,
                           floats);
}

static bool time_window(pk_rig *rig, pk_kernel kernel, const pk_case *recipe, int calls,
                        double *call_s, pk_error *error)
{
    rig->dense->backend->start_clock(rig->dense);
    for (int call = 0; call < calls; call++) {
        call_kernel(rig, kernel, recipe);
    }
    double elapsed_s = 0;
    bool ok = rig->dense->backend->stop_clock(rig->dense, &elapsed_s, error);
    *call_s = elapsed_s / calls;
    return ok;
}

bool pk_rig_time(pk_rig *rig, pk_kernel kernel, const pk_case *recipe, double *time_s,
                 pk_error *error)
{
    double call_s = 0;
    bool ok = time_window(rig, kernel, recipe, 1, &call_s, error); /* the warm-up */
    double spent_s = 0;
    *time_s = INFINITY;
    for (int window = 0; window < MOST_WINDOWS && spent_s < visit_s && ok; window++) {
        int calls = (int)fmin(ceil(window_s / call_s), MOST_CALLS);
        ok = time_window(rig, kernel, recipe, calls, &call_s, error);
        spent_s += calls * call_s;
        *time_s = fmin(*time_s, call_s);
    }
    return ok;
}
