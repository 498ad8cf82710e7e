/* The fit, on times that are made up from formulas of the test's own. */
#include "kernels/fit.h"

#include <string.h>

#include "tests/check.h"

enum {
    PRODUCTS = 125,
    SUMS = 40
};

/* A roofline of 200 TFLOP/s and 1 TB/s with a rounded corner, after 4 us. */
static pk_measurement *made_up_products(void)
{
    static const double sides[] = {256, 768, 2048, 5120, 12288};
    pk_measurement *rows = test_array(PRODUCTS, sizeof *rows);
    for (int index = 0; index < PRODUCTS; index++) {
        double m = sides[index % 5];
        double n = sides[index / 5 % 5];
        double k = sides[index / 25];
        rows[index].operation = (pk_operation){PK_OP_GEMM, PK_BF16, 1, m, n, .k = k};
        rows[index].time_s =
            4e-6 + hypot(2 * m * n * k / 200e12, 2 * (m * k + k * n + m * n) / 1e12);
    }
    return rows;
}

static pk_fit *fit_of(const pk_measurement *rows, size_t count, bool *left_out)
{
    pk_fit *fit = test_array(1, sizeof *fit);
    pk_cost_set_gpu(&fit->model);
    return pk_fit_measurements(fit, rows, count, "a test", left_out, &test_error) ? fit : NULL;
}

static void the_fit_recovers_a_roofline(void)
{
    pk_fit *fit = fit_of(made_up_products(), PRODUCTS, NULL);
    CHECK(fit);
    const pk_cost_part *part = &fit->model.parts[PK_KERNEL_PRODUCT_FP16];
    CHECK(part->origin == PK_ORIGIN_MEASURED && strcmp(part->source, "a test") == 0);
    CHECK_NEAR(part->rates.flop_s * 200e12, 1, 0.01);
    CHECK_NEAR(part->rates.byte_s[0] * 1e12, 1, 0.01);
    CHECK_NEAR(part->rates.call_s, 4e-6, 0.1e-6);
    CHECK(fit->errors[PK_KERNEL_PRODUCT_FP16].rows >= PRODUCTS / 10);
    CHECK(fit->errors[PK_KERNEL_PRODUCT_FP16].worst < 0.01);
}

static void a_few_wild_rows_do_not_move_it(void)
{
    pk_measurement *rows = made_up_products();
    for (int index = 0; index < PRODUCTS; index += 11) {
        rows[index].time_s *= 5;
    }
    pk_fit *fit = fit_of(rows, PRODUCTS, NULL);
    CHECK(fit);
    CHECK_NEAR(fit->model.parts[PK_KERNEL_PRODUCT_FP16].rates.flop_s * 200e12, 1, 0.02);
}

/* If they had no say, each is predicted at half its doubled time. */
static void rows_left_out_have_no_say_in_the_fit(void)
{
    pk_measurement *rows = made_up_products();
    bool left_out[PRODUCTS];
    pk_fit *first = fit_of(rows, PRODUCTS, left_out);
    for (int index = 0; index < PRODUCTS; index++) {
        rows[index].time_s *= left_out[index] ? 2 : 1;
    }
    pk_fit *second = fit_of(rows, PRODUCTS, NULL);
    CHECK(first && second);
    CHECK(first->model.parts[PK_KERNEL_PRODUCT_FP16].rates.flop_s ==
          second->model.parts[PK_KERNEL_PRODUCT_FP16].rates.flop_s);
    CHECK_NEAR(second->errors[PK_KERNEL_PRODUCT_FP16].mean, 0.5, 0.005);
}

static void the_fit_finds_a_cache(void)
{
    pk_measurement rows[SUMS];
    for (int index = 0; index < SUMS; index++) {
        double floats = round(1024 * pow(1.4, index));
        double byte_s = 8 * floats <= 16 << 20 ? 1e-11 : 3e-11;
        rows[index] = (pk_measurement){{PK_OP_REDUCTION, PK_FP32, 1, 1, .n = floats},
                                       .time_s = 2e-6 + 12 * floats * byte_s};
    }
    pk_fit *fit = fit_of(rows, SUMS, NULL);
    CHECK(fit);
    const pk_cost_rates *rates = &fit->model.parts[PK_KERNEL_REDUCTION].rates;
    CHECK_NEAR(rates->byte_s[3], 1e-11, 0.03e-11);
    CHECK_NEAR(rates->byte_s[9], 3e-11, 0.09e-11);
    CHECK(fit->model.parts[PK_KERNEL_ADAM].origin == PK_ORIGIN_DERIVED);
}

static void too_few_sizes_fit_nothing(void)
{
    pk_measurement *rows = made_up_products();
    rows[2] = rows[1];
    pk_fit *fit = fit_of(rows, 3, NULL);
    CHECK(fit && fit->rows[PK_KERNEL_PRODUCT_FP16] == 0);
    CHECK(fit->model.parts[PK_KERNEL_PRODUCT_FP16].origin == PK_ORIGIN_ABSENT);
}

int main(void)
{
    RUN(the_fit_recovers_a_roofline);
    RUN(a_few_wild_rows_do_not_move_it);
    RUN(rows_left_out_have_no_say_in_the_fit);
    RUN(the_fit_finds_a_cache);
    RUN(too_few_sizes_fit_nothing);
    return test_finish();
}
