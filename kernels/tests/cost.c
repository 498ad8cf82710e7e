/* The cost model, and its fit to times that are made up from known rates. */
#include "calibrate/cases.h"
#include "calibrate/fit.h"
#include "tests/check.h"

static const pk_datasheet sheet = {1e13, 1e12, 16000000000};

static void work_is_counted_from_the_shape(void)
{
    /* Two products in the first layer and three in the second, at 2 flops a weight and sample. */
    pk_work mlp = pk_mlp_work(&(pk_mlp_shape){2, {100, 50, 10}}, 8);
    CHECK(mlp.flops == 8 * (4 * 100 * 50 + 6 * 50 * 10));
    /* An fp32 update moves 12 + 16k bytes. */
    pk_work factorisation = pk_factorisation_work(&(pk_mf_shape){30, 20, 128}, 1000);
    CHECK(factorisation.bytes == 1000 * (12 + 16 * 128));
    CHECK(factorisation.footprint_bytes == 50 * 128 * 4);
}

static void a_byte_is_priced_between_knots_and_flat_outside(void)
{
    const pk_cost_rates rates = {.byte_s = {2, 4, [PK_COST_KNOTS - 1] = 9}};
    const double first = PK_COST_FIRST_KNOT_BYTES;
    CHECK(pk_cost_s(&rates, (pk_work){.bytes = 1}) == 2);
    CHECK_NEAR(pk_cost_s(&rates, (pk_work){.bytes = 1, .reused_bytes = first * sqrt(2)}), 3, 1e-9);
    CHECK(pk_cost_s(&rates, (pk_work){.bytes = 1, .reused_bytes = 1e15}) == 9);
}

/* The documented shares: 85% of the bandwidth, 50% for rows, 70% of the FLOP/s, 5 us a launch. */
static void a_datasheet_gives_rooflines(void)
{
    pk_cost_model model;
    CHECK(pk_cost_from_datasheet(&model, &sheet, &test_error));
    CHECK(!model.measured && pk_cost_check(&model, &test_error));
    CHECK_NEAR(pk_cost_reduction_s(&model, 1e9), 5e-6 + 3e9 / 0.85e12, 1e-12);
    CHECK_NEAR(pk_cost_update_s(&model, 1000000), 5e-6 + 20e6 / 0.85e12, 1e-12);
    pk_work updates = pk_factorisation_work(&(pk_mf_shape){9, 9, 32}, 1000000);
    CHECK_NEAR(pk_cost_s(&model.rates[PK_KERNEL_FACTORISATION], updates), 5e-6 + 524e6 / 0.5e12,
               1e-12);
    double products_s = 4 * pow(16384, 3) / 0.7e13;
    pk_work passes = pk_mlp_work(&(pk_mlp_shape){1, {16384, 16384}}, 16384);
    CHECK_NEAR(pk_cost_s(&model.rates[PK_KERNEL_MLP], passes) / products_s, 1.005, 0.005);
}

static void a_speedup_divides_every_time_and_makes_an_estimate(void)
{
    const pk_work passes = pk_mlp_work(&(pk_mlp_shape){2, {100, 50, 10}}, 64);
    pk_cost_model model;
    CHECK(pk_cost_from_datasheet(&model, &sheet, &test_error));
    model.measured = true;
    double before_s = pk_cost_s(&model.rates[PK_KERNEL_MLP], passes);
    CHECK(pk_cost_speed_up(&model, 1.5, &test_error));
    CHECK_NEAR(before_s / pk_cost_s(&model.rates[PK_KERNEL_MLP], passes), 1.5, 1e-12);
    CHECK(!model.measured);
}

static void bad_figures_are_refused(void)
{
    pk_cost_model model;
    CHECK_REFUSED(pk_cost_from_datasheet(&model, &(pk_datasheet){NAN, 1, 1}, &test_error),
                  "above 0");
    CHECK(pk_cost_from_datasheet(&model, &sheet, &test_error));
    CHECK_REFUSED(pk_cost_speed_up(&model, 0, &test_error), "speedup");
    model.rates[PK_KERNEL_UPDATE].byte_s[3] = -1e-15;
    CHECK_REFUSED(pk_cost_check(&model, &test_error), "'update'");
    model.rates[PK_KERNEL_MLP].flop_s = NAN;
    CHECK_REFUSED(pk_cost_check(&model, &test_error), "'mlp'");
}

/* A device whose bytes get dearer with the footprint, timed without noise. */
static pk_calibration *made_up_calibration(void)
{
    pk_cost_rates rates = {.call_s = 2e-6, .flop_s = 2e-11, .value_s = 1e-9};
    for (int knot = 0; knot < PK_COST_KNOTS; knot++) {
        rates.byte_s[knot] = 1e-11 * (3 + knot);
    }
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    pk_cases_list(calibration, pk_calibration_default_options().largest_bytes,
                  test_array(PK_MAX_TIMINGS, sizeof(pk_case)));
    for (size_t index = 0; index < calibration->timing_count; index++) {
        pk_timing *timing = &calibration->timings[index];
        timing->time_s = pk_cost_s(&rates, timing->work);
        if (timing->kernel == PK_KERNEL_MLP) {
            timing->time_s += pk_cost_s(&rates, pk_update_work(timing->updated_parameters));
        }
    }
    return calibration;
}

static void the_fit_recovers_known_rates(void)
{
    pk_calibration *calibration = made_up_calibration();
    pk_fit_rates(calibration);
    CHECK_NEAR(calibration->model.rates[PK_KERNEL_MLP].flop_s, 2e-11, 2e-13);
    CHECK_NEAR(calibration->model.rates[PK_KERNEL_REDUCTION].byte_s[7], 1e-10, 1e-12);
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        CHECK(calibration->errors[kernel].worst < 0.01);
    }
}

/* If they had no say, each is predicted at half its doubled time. */
static void sizes_left_out_have_no_say_in_the_fit(void)
{
    pk_calibration *calibration = made_up_calibration();
    for (size_t index = 0; index < calibration->timing_count; index++) {
        calibration->timings[index].time_s *= calibration->timings[index].left_out ? 2 : 1;
    }
    pk_fit_rates(calibration);
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        CHECK_NEAR(calibration->errors[kernel].mean, 0.5, 0.005);
    }
}

static void the_longest_list_of_cases_is_not_cut_short(void)
{
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    calibration->device.is_gpu = true;
    pk_cases_list(calibration, UINT64_MAX, test_array(PK_MAX_TIMINGS, sizeof(pk_case)));
    CHECK(calibration->timing_count < PK_MAX_TIMINGS);
}

int main(void)
{
    RUN(work_is_counted_from_the_shape);
    RUN(a_byte_is_priced_between_knots_and_flat_outside);
    RUN(a_datasheet_gives_rooflines);
    RUN(a_speedup_divides_every_time_and_makes_an_estimate);
    RUN(bad_figures_are_refused);
    RUN(the_fit_recovers_known_rates);
    RUN(sizes_left_out_have_no_say_in_the_fit);
    RUN(the_longest_list_of_cases_is_not_cut_short);
    return test_finish();
}
