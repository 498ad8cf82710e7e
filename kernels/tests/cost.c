/* The cost model, against closed forms. */
#include <string.h>

#include "kernels/cost.h"
#include "tests/check.h"

static pk_operation product(pk_precision precision, double m, double n, double k)
{
    return (pk_operation){PK_OP_GEMM, precision, .batch = 1, .m = m, .n = n, .k = k};
}

static pk_operation attention(pk_operation_kind kind, double sequence, bool causal)
{
    return (pk_operation){kind,     PK_BF16,    .batch = 2,    .m = sequence,    .n = sequence,
                          .k = 128, .heads = 8, .kv_heads = 2, .value_dim = 128, .causal = causal};
}

static pk_cost_model gpu_with(pk_kernel kernel, pk_cost_rates rates)
{
    pk_cost_model model = {0};
    pk_cost_set_gpu(&model);
    model.parts[kernel] = (pk_cost_part){rates, PK_ORIGIN_MEASURED, "a test"};
    return model;
}

static pk_cost_model datasheet(void)
{
    pk_cost_model model = {
        .peaks = {{[PK_FP32] = 1e13, [PK_FP16] = 1e14, [PK_FP8] = 2e14}, 1e12, 0}};
    pk_cost_set_gpu(&model);
    pk_cost_complete(&model);
    return model;
}

static void work_is_counted_from_the_shape(void)
{
    /* Two products in the first layer and three in the second, at 2 flops a weight and sample. */
    pk_work mlp =
        pk_operation_work(&(pk_operation){PK_OP_MLP_STEP, .batch = 8, .mlp = {2, {100, 50, 10}}});
    CHECK(mlp.flops == 8 * (4 * 100 * 50 + 6 * 50 * 10));
    /* An fp32 update moves 12 + 16k bytes. */
    pk_work epoch =
        pk_operation_work(&(pk_operation){PK_OP_FACTORISATION, PK_FP32, 1000, 30, 20, .k = 128});
    CHECK(epoch.bytes == 1000 * (12 + 16 * 128) && epoch.footprint_bytes == 50 * 128 * 4);
    pk_operation eight_bits = product(PK_FP8, 3, 5, 7);
    pk_work work = pk_operation_work(&eight_bits);
    CHECK(work.flops == 2 * 3 * 5 * 7 && work.bytes == 3 * 7 + 7 * 5 + 2 * 3 * 5);
    /* Adam's state is fp32, whatever the model computes in. */
    CHECK(pk_operation_work(&(pk_operation){PK_OP_ADAM, PK_BF16, 1, 1, .n = 10}).bytes == 280);
}

static void causal_attention_computes_a_triangle(void)
{
    pk_operation full = attention(PK_OP_ATTENTION_FWD, 1024, false);
    pk_operation causal = attention(PK_OP_ATTENTION_FWD, 1024, true);
    pk_operation backward = attention(PK_OP_ATTENTION_BWD, 1024, false);
    CHECK(pk_operation_work(&full).flops == 4.0 * 1024 * 1024 * 128 * 16);
    CHECK(pk_operation_work(&causal).values == 16.0 * 1024 * 1025 / 2);
    CHECK(pk_operation_work(&backward).flops == 10.0 * 1024 * 1024 * 128 * 16);
    /* Queries and results for 8 heads, keys and values for 2. */
    CHECK(pk_operation_work(&full).bytes == 2.0 * 1024 * 128 * (8 + 8 + 2 + 2) * 2);
    /* One query that follows 1,023 cached keys sees them all. */
    causal.m = 1;
    CHECK(pk_operation_work(&causal).values == 16 * 1024);
}

static void a_byte_is_priced_between_knots_and_flat_outside(void)
{
    const pk_cost_rates rates = {.byte_s = {2, 4, [PK_COST_KNOTS - 1] = 9}};
    const double first = PK_COST_FIRST_KNOT_BYTES;
    CHECK(pk_cost_s(&rates, (pk_work){.bytes = 1}) == 2);
    CHECK_NEAR(pk_cost_s(&rates, (pk_work){.bytes = 1, .reused_bytes = first * sqrt(2)}), 3, 1e-9);
    CHECK(pk_cost_s(&rates, (pk_work){.bytes = 1, .reused_bytes = 1e15}) == 9);
}

static void compute_and_memory_overlap(void)
{
    const pk_work work = {.calls = 1, .flops = 3, .bytes = 4, .barriers = 2};
    pk_cost_rates rates = {.call_s = 10, .flop_s = 1, .barrier_s = 100, .byte_s = {1}};
    CHECK(pk_cost_s(&rates, work) == 10 + 200 + 3 + 4);
    rates.overlap = 1;
    CHECK_NEAR(pk_cost_s(&rates, work), 10 + 200 + 5, 1e-12);
}

static void a_product_pays_for_whole_tiles_and_waves(void)
{
    pk_cost_model model = gpu_with(PK_KERNEL_PRODUCT_FP16,
                                   (pk_cost_rates){.flop_s = 1, .last_wave = 1, .small_tile = 100});
    model.peaks.multiprocessors = 4;
    pk_operation one_wave = product(PK_BF16, 512, 256, 8); /* four of the largest tile */
    pk_operation one_row_more = product(PK_FP16, 513, 256, 8);
    CHECK(pk_operation_s(&model, &one_wave) == 2 * 512 * 256 * 8);
    CHECK(pk_operation_s(&model, &one_row_more) == 2 * (2 * 512 * 256 * 8));
}

static void launches_overlap_with_the_device(void)
{
    /* A table whose every row has 40 us of the host's in it. */
    pk_cost_model model =
        gpu_with(PK_KERNEL_ADD, (pk_cost_rates){.call_s = 40e-6, .byte_s = {1e-9}});
    pk_operation add = {PK_OP_ADD, PK_FP32, 1, 1, .n = 100}; /* 1,200 bytes */
    CHECK_NEAR(pk_operation_s(&model, &add), 41.2e-6, 1e-15);
    pk_queue queue = {.model = &model};
    pk_queue_add(&queue, &add, 100);
    CHECK_NEAR(pk_queue_s(&queue), 100 * 10e-6, 1e-15);
    add.n = 10000;
    pk_queue_add(&queue, &add, 100);
    CHECK_NEAR(pk_queue_s(&queue), 200 * 5e-6 + 100 * 1.2e-6 + 100 * 120e-6, 1e-15);
}

static void a_queue_gets_no_burst(void)
{
    pk_cost_model model =
        gpu_with(PK_KERNEL_PRODUCT_FP32, (pk_cost_rates){.flop_s = 1e-3 / 0x1p25, .burst = 0.2});
    pk_operation millisecond = product(PK_FP32, 256, 256, 256);
    CHECK_NEAR(pk_operation_s(&model, &millisecond), 0.9e-3, 1e-15);
    pk_queue queue = {.model = &model};
    pk_queue_add(&queue, &millisecond, 1);
    CHECK_NEAR(pk_queue_s(&queue), 1e-3, 1e-15);
}

/* The documented shares: 85% of the bandwidth, 50% for scattered rows, 3 us a call. */
static void a_datasheet_gives_rooflines(void)
{
    pk_cost_model model = datasheet();
    pk_operation sum = {PK_OP_REDUCTION, PK_FP32, 1, 1, .n = 250e6};
    CHECK_NEAR(pk_operation_s(&model, &sum), 3e-6 + 3e9 / 0.85e12, 1e-12);
    pk_operation epoch = {PK_OP_FACTORISATION, PK_FP32, 1e6, 9, 9, .k = 32};
    CHECK_NEAR(pk_operation_s(&model, &epoch), 3e-6 + 524e6 / 0.5e12, 1e-12);
    /* A busy row's chain then outlasts the rest, and each barrier adds to it. */
    epoch.chain = 1e6;
    epoch.barriers = 1e4;
    CHECK_NEAR(pk_operation_s(&model, &epoch), 1e6 * 0.5e-6 + 1e4 * 3e-6, 1e-5);
    pk_operation large = product(PK_BF16, 16384, 16384, 16384);
    CHECK_NEAR(pk_operation_s(&model, &large) / (2 * pow(16384, 3) / 0.72e14), 1, 0.001);
    CHECK(model.parts[PK_KERNEL_ADAM].origin == PK_ORIGIN_ASSUMED);
    CHECK(model.parts[PK_KERNEL_PRODUCT_TF32].origin == PK_ORIGIN_ABSENT);
}

static void a_missing_part_follows_from_a_measured_one(void)
{
    pk_cost_model model = gpu_with(PK_KERNEL_ATTENTION_FORWARD, (pk_cost_rates){.flop_s = 1e-15});
    pk_cost_complete(&model);
    pk_operation forward = attention(PK_OP_ATTENTION_FWD, 4096, true);
    pk_operation backward = attention(PK_OP_ATTENTION_BWD, 4096, true);
    CHECK_NEAR(pk_operation_s(&model, &backward) / pk_operation_s(&model, &forward), 3.2, 1e-9);
    pk_queue queue = {.model = &model};
    pk_queue_add(&queue, &forward, 1);
    CHECK(pk_queue_weakest(&queue) == PK_KERNEL_ATTENTION_FORWARD);
    pk_queue_add(&queue, &backward, 1);
    const pk_cost_part *weakest = &model.parts[pk_queue_weakest(&queue)];
    CHECK(weakest->origin == PK_ORIGIN_DERIVED && strstr(weakest->source, "attention_forward"));
}

static void other_peaks_scale_only_what_they_limit(void)
{
    pk_cost_model before = datasheet();
    before.parts[PK_KERNEL_PRODUCT_FP16].origin = PK_ORIGIN_MEASURED;
    pk_cost_model after = before;
    pk_cost_rescale(&after, &(pk_peaks){{[PK_FP32] = 1e13, [PK_FP16] = 4e14}, 2e12, 0}, "another");
    const pk_cost_part *was = &before.parts[PK_KERNEL_PRODUCT_FP16];
    const pk_cost_part *is = &after.parts[PK_KERNEL_PRODUCT_FP16];
    CHECK(is->rates.flop_s == was->rates.flop_s / 4 && is->rates.call_s == was->rates.call_s);
    CHECK(is->rates.byte_s[3] == was->rates.byte_s[3] / 2 && is->origin == PK_ORIGIN_SCALED);
    CHECK(after.parts[PK_KERNEL_PRODUCT_FP32].rates.flop_s ==
          before.parts[PK_KERNEL_PRODUCT_FP32].rates.flop_s);
    CHECK(after.parts[PK_KERNEL_PRODUCT_FP8].origin == PK_ORIGIN_ABSENT);
}

static void a_speedup_divides_every_time(void)
{
    pk_cost_model slow = datasheet();
    pk_cost_model fast = slow;
    pk_cost_speed_up(&fast, 1.5);
    for (int side = 16; side <= 4096; side *= 16) {
        pk_operation operation = product(PK_FP8, side, side, side);
        pk_queue queues[] = {{.model = &slow}, {.model = &fast}};
        pk_queue_add(&queues[0], &operation, 1);
        pk_queue_add(&queues[1], &operation, 1);
        CHECK_NEAR(pk_queue_s(&queues[0]) / pk_queue_s(&queues[1]), 1.5, 1e-12);
    }
}

int main(void)
{
    RUN(work_is_counted_from_the_shape);
    RUN(causal_attention_computes_a_triangle);
    RUN(a_byte_is_priced_between_knots_and_flat_outside);
    RUN(compute_and_memory_overlap);
    RUN(a_product_pays_for_whole_tiles_and_waves);
    RUN(launches_overlap_with_the_device);
    RUN(a_queue_gets_no_burst);
    RUN(a_datasheet_gives_rooflines);
    RUN(a_missing_part_follows_from_a_measured_one);
    RUN(other_peaks_scale_only_what_they_limit);
    RUN(a_speedup_divides_every_time);
    return test_finish();
}
