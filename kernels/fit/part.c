/* Says which rates each family of kernels has, and where the search for them starts. */
#include "fit/part.h"

#include <math.h>
#include <string.h>

#include "base/host.h"
#include "fit/descent.h"

/* Assumed: how hard a rate is held to its prior (see pk_unknown). A few timings outweigh either. */
static const double weak_pull = 0.002;
static const double firm_pull = 0.03;

/* A rate below this share of its usual size is written as 0. */
static const double negligible_share = 1e-4;

/* Assumed: training spends its time in large products, so a small one counts for less. */
static const double small_product_say = 0.3;

/* Assumed: no power cap takes more than this share of a device's rate. */
static const double most_burst = 0.35;

typedef struct {
    pk_descent descent;
    pk_cost_model *model;
    pk_cost_rates *rates;
    double *targets[PK_MOST_UNKNOWNS]; /* where in `rates` each unknown goes */
    const pk_measurement *const *rows;
} part_fit;

/* The unknowns of `byte_s` are each knot's rise over the one before, so that noise cannot make the
 * curve fall, and knots that no timing reaches follow their neighbours. */
static void set_rates(part_fit *self, const double *values)
{
    *self->rates = (pk_cost_rates){0};
    for (int index = 0; index < self->descent.unknown_count; index++) {
        *self->targets[index] = values[index];
    }
    for (int knot = 1; knot < PK_COST_KNOTS; knot++) {
        self->rates->byte_s[knot] += self->rates->byte_s[knot - 1];
    }
}

static double say_of(const pk_operation *operation)
{
    bool is_product = operation->kind == PK_OP_GEMM || operation->kind == PK_OP_BMM;
    return is_product && !pk_is_large_product(operation) ? small_product_say : 1;
}

static void find_residuals(const double *values, double *residuals, void *context)
{
    part_fit *self = context;
    set_rates(self, values);
    for (size_t row = 0; row < self->descent.residual_count; row++) {
        const pk_measurement *measured = self->rows[row];
        residuals[row] = say_of(&measured->operation) *
                         log(pk_operation_s(self->model, &measured->operation) / measured->time_s);
    }
}

static void add_unknown(part_fit *self, double *target, pk_unknown unknown)
{
    self->targets[self->descent.unknown_count] = target;
    self->descent.unknowns[self->descent.unknown_count++] = unknown;
}

/* A rate that is expected to be `share` of its ceiling. One that no row counts is left at 0. */
static void add_rate(part_fit *self, double *rate, double ceiling, double share, double pull)
{
    if (isfinite(ceiling)) {
        add_unknown(self, rate, (pk_unknown){ceiling, 0, INFINITY, share * ceiling, pull});
    }
}

static void add_share(part_fit *self, double *share, double prior, double most)
{
    add_unknown(self, share, (pk_unknown){1, 0, most, prior, firm_pull});
}

static void add_overlap(part_fit *self)
{
    add_unknown(self, &self->rates->overlap,
                (pk_unknown){.usual = 1, .most = 7, .prior = 1.5, .pull = weak_pull});
}

/* What each rate would be if it alone explained the row where it is least. */
static pk_cost_rates ceilings_of(const part_fit *self)
{
    pk_cost_rates most = {
        INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, .byte_s = {INFINITY}};
    for (size_t row = 0; row < self->descent.residual_count; row++) {
        pk_work work = pk_operation_work(&self->rows[row]->operation);
        double time_s = self->rows[row]->time_s;
        most.call_s = fmin(most.call_s, time_s / work.calls);
        most.flop_s = fmin(most.flop_s, time_s / work.flops);
        most.value_s = fmin(most.value_s, time_s / work.values);
        most.chain_s = fmin(most.chain_s, time_s / work.chain);
        most.barrier_s = fmin(most.barrier_s, time_s / work.barriers);
        most.cast_s = fmin(most.cast_s, time_s / work.casts);
        most.byte_s[0] = fmin(most.byte_s[0], time_s / work.bytes);
    }
    return most;
}

/* Products and attention: compute and memory overlap, and the cache matters little. */
static void add_dense_unknowns(part_fit *self, const pk_cost_rates *most, bool is_product)
{
    pk_cost_rates *rates = self->rates;
    double bandwidth = self->model->peaks.memory_bytes_per_s;
    double byte_s = bandwidth > 0 ? fmin(most->byte_s[0], 1 / bandwidth) : most->byte_s[0];
    add_rate(self, &rates->flop_s, most->flop_s, 1, weak_pull);
    add_rate(self, &rates->byte_s[0], byte_s, 1, weak_pull);
    add_overlap(self);
    if (!self->model->is_gpu) {
        return; /* the rest is a GPU's */
    }
    add_share(self, &rates->burst, 0, most_burst);
    if (is_product) {
        add_share(self, &rates->last_wave, 0.3, 1);
        add_share(self, &rates->small_tile, 0.2, 3);
        add_share(self, &rates->unaligned, 0, 20);
    }
}

/* Passes, MLPs and factorisations: their times add up, and depend on the cache. */
static void add_streaming_unknowns(part_fit *self, const pk_cost_rates *most)
{
    pk_cost_rates *rates = self->rates;
    add_rate(self, &rates->flop_s, most->flop_s, 0.5, weak_pull);
    add_rate(self, &rates->byte_s[0], most->byte_s[0], 0.5, weak_pull);
    /* But a GPU's other workers go on while one walks the busiest row. */
    if (self->model->is_gpu && isfinite(most->chain_s)) {
        add_overlap(self);
    }
    for (int knot = 1; knot < PK_COST_KNOTS; knot++) {
        add_rate(self, &rates->byte_s[knot], most->byte_s[0], 0, firm_pull);
    }
}

static void add_unknowns(part_fit *self, pk_kernel kernel)
{
    pk_cost_rates most = ceilings_of(self);
    pk_cost_rates *rates = self->rates;
    add_rate(self, &rates->call_s, most.call_s, 0.1, weak_pull);
    /* On a GPU, a pass waits for memory alone. */
    bool is_pass = kernel >= PK_KERNEL_ADD && kernel <= PK_KERNEL_REDUCTION;
    if (!is_pass || !self->model->is_gpu) {
        add_rate(self, &rates->value_s, most.value_s, 0, weak_pull);
    }
    add_rate(self, &rates->chain_s, most.chain_s, 0, weak_pull);
    add_rate(self, &rates->barrier_s, most.barrier_s, 0, weak_pull);
    add_rate(self, &rates->cast_s, most.cast_s, 0, weak_pull);
    if (kernel <= PK_KERNEL_ATTENTION_BACKWARD_FP32) {
        add_dense_unknowns(self, &most, kernel <= PK_KERNEL_PRODUCT_FP8);
    } else {
        add_streaming_unknowns(self, &most);
    }
}

/* The choice of tile gives the cost several valleys, so the search starts at the priors, and at
 * points further and further above them. */
bool pk_fit_part(pk_cost_model *model, pk_kernel kernel, const pk_measurement *const *rows,
                 size_t count, pk_error *error)
{
    static const double head_starts[] = {0, 0.2, 0.6};
    part_fit self = {.model = model, .rates = &model->parts[kernel].rates, .rows = rows};
    self.descent =
        (pk_descent){.residual_count = count, .residuals = find_residuals, .context = &self};
    add_unknowns(&self, kernel);

    double best[PK_MOST_UNKNOWNS] = {0};
    double best_cost = INFINITY;
    for (size_t start = 0; start < PK_COUNT_OF(head_starts); start++) {
        double values[PK_MOST_UNKNOWNS] = {0};
        for (int index = 0; index < self.descent.unknown_count; index++) {
            const pk_unknown *unknown = &self.descent.unknowns[index];
            values[index] =
                fmin(unknown->prior + head_starts[start] * unknown->usual, unknown->most);
        }
        double cost = INFINITY;
        if (!pk_descend(&self.descent, values, &cost, error)) {
            return false;
        }
        if (cost < best_cost) {
            best_cost = cost;
            memcpy(best, values, sizeof best);
        }
    }
    for (int index = 0; index < self.descent.unknown_count; index++) {
        if (best[index] < negligible_share * self.descent.unknowns[index].usual) {
            best[index] = 0;
        }
    }
    set_rates(&self, best);
    return true;
}
