#include "calibrate/fit.h"

#include <math.h>

enum {
    FIRST_KNOT_TERM = 3,
    TERMS = FIRST_KNOT_TERM + PK_COST_KNOTS
};

/* Assumed: enough for the descent to settle, and still only milliseconds. */
enum {
    DESCENT_SWEEPS = 50000
};

/* Assumed: a step between knots as large as the fastest case's whole cost of a byte counts as much
 * as this error in one timing. Knots that no timing reaches thus follow their neighbours. */
static const double smoothing = 0.03;

/* The normal equations of a least-squares problem. */
typedef struct {
    double products[TERMS][TERMS];
    double targets[TERMS];
} equations;

/* A knot's term is its rise over the knot before, so that noise cannot make the curve fall. */
static pk_cost_rates rates_of(const double terms[TERMS])
{
    pk_cost_rates rates = {.call_s = terms[0], .flop_s = terms[1], .value_s = terms[2]};
    double byte_s = 0;
    for (int knot = 0; knot < PK_COST_KNOTS; knot++) {
        byte_s += terms[FIRST_KNOT_TERM + knot];
        rates.byte_s[knot] = byte_s;
    }
    return rates;
}

static void add_row(equations *system, const double row[TERMS], double target)
{
    for (int term = 0; term < TERMS; term++) {
        system->targets[term] += row[term] * target;
        for (int other = 0; other < TERMS; other++) {
            system->products[term][other] += row[term] * row[other];
        }
    }
}

static double closing_update_s(const pk_cost_model *model, const pk_timing *timing)
{
    return timing->updated_parameters ? pk_cost_update_s(model, timing->updated_parameters) : 0;
}

static void add_timing(equations *system, const pk_cost_model *model, const pk_timing *timing)
{
    double row[TERMS];
    for (int term = 0; term < TERMS; term++) {
        double alone[TERMS] = {0};
        alone[term] = 1;
        pk_cost_rates unit = rates_of(alone);
        row[term] = pk_cost_s(&unit, timing->work) / timing->time_s;
    }
    add_row(system, row, 1 - closing_update_s(model, timing) / timing->time_s);
}

/* Coordinate descent, which keeps to the bound by clamping each step. */
static pk_cost_rates solve(const equations *system)
{
    double solution[TERMS] = {0};
    for (int sweep = 0; sweep < DESCENT_SWEEPS; sweep++) {
        for (int term = 0; term < TERMS; term++) {
            double shortfall = system->targets[term];
            for (int other = 0; other < TERMS; other++) {
                shortfall -= system->products[term][other] * solution[other];
            }
            if (system->products[term][term] > 0) {
                solution[term] = fmax(0, solution[term] + shortfall / system->products[term][term]);
            }
        }
    }
    return rates_of(solution);
}

static void fit_kernel(pk_calibration *calibration, pk_kernel kernel)
{
    equations system = {0};
    double best_bytes_per_s = 0;
    for (size_t index = 0; index < calibration->timing_count; index++) {
        const pk_timing *timing = &calibration->timings[index];
        if (timing->kernel == kernel && !timing->left_out) {
            add_timing(&system, &calibration->model, timing);
            best_bytes_per_s = fmax(best_bytes_per_s, timing->work.bytes / timing->time_s);
        }
    }
    for (int term = FIRST_KNOT_TERM + 1; term < TERMS; term++) {
        double step[TERMS] = {0};
        step[term] = smoothing * best_bytes_per_s;
        add_row(&system, step, 0);
    }
    calibration->model.rates[kernel] = solve(&system);
}

static void judge_kernel(pk_calibration *calibration, pk_kernel kernel)
{
    pk_fit_error errors = {0};
    double count = 0;
    for (size_t index = 0; index < calibration->timing_count; index++) {
        pk_timing *timing = &calibration->timings[index];
        if (timing->kernel != kernel) {
            continue;
        }
        timing->predicted_s = pk_cost_s(&calibration->model.rates[kernel], timing->work) +
                              closing_update_s(&calibration->model, timing);
        if (timing->left_out) {
            double miss = fabs(timing->predicted_s / timing->time_s - 1);
            errors.mean += miss;
            errors.worst = fmax(errors.worst, miss);
            count++;
        }
    }
    calibration->errors[kernel] = (pk_fit_error){errors.mean / count, errors.worst};
}

void pk_fit_rates(pk_calibration *calibration)
{
    /* The update comes first, because the MLP's passes are what is left of a step without it. */
    const pk_kernel order[PK_KERNEL_COUNT] = {PK_KERNEL_UPDATE, PK_KERNEL_MLP,
                                              PK_KERNEL_FACTORISATION, PK_KERNEL_REDUCTION};
    for (int place = 0; place < PK_KERNEL_COUNT; place++) {
        fit_kernel(calibration, order[place]);
        judge_kernel(calibration, order[place]);
    }
}
