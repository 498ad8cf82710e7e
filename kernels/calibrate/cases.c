#include "calibrate/cases.h"

#include "base/host.h"

/* Assumed: steps of about a tenth of a second, so that a calibration takes about a minute. */
static const double most_cpu_flops = 6e9;
static const double most_gpu_flops = 1e12;
enum {
    MOST_ROWS = 1 << 18
};

/* Assumed: the proportions of a sparse recommendation data set. */
enum {
    RATINGS_PER_ROW = 10,
    ROWS_PER_ITEM = 5
};

typedef struct {
    pk_calibration *calibration;
    pk_case *cases;
    double largest_bytes;
} listing;

static void add(listing *list, const pk_operation *operation, const pk_case *recipe)
{
    pk_calibration *calibration = list->calibration;
    double most_flops = calibration->device.is_gpu ? most_gpu_flops : most_cpu_flops;
    pk_work work = pk_operation_work(operation);
    if (work.footprint_bytes <= list->largest_bytes && work.flops <= most_flops &&
        calibration->timing_count < PK_MAX_TIMINGS) {
        list->cases[calibration->timing_count] = *recipe;
        calibration->timings[calibration->timing_count++] =
            (pk_measurement){.operation = *operation};
    }
}

static void add_mlp(listing *list, const pk_mlp_shape *shape, size_t samples)
{
    pk_operation step = {.kind = PK_OP_MLP_STEP, .batch = (double)samples, .mlp = *shape};
    add(list, &step, &(pk_case){.mlp = *shape, .count = samples});
}

/* Fitted shapes lie closest together from 10 to 40 MB, where last-level caches run out. What is
 * left out shares neither a shape nor a batch size with them. */
static void add_mlps(listing *list)
{
    static const pk_mlp_shape fitted[] = {
        {2, {256, 128, 10}},         {2, {784, 128, 10}},         {3, {256, 256, 256, 10}},
        {3, {784, 512, 256, 10}},    {3, {640, 640, 640, 10}},    {3, {896, 832, 768, 10}},
        {3, {784, 1024, 1024, 10}},  {3, {1152, 1280, 1024, 10}}, {3, {1024, 1792, 896, 10}},
        {3, {1024, 2048, 2048, 10}}, {3, {2048, 3072, 2048, 10}},
    };
    static const pk_mlp_shape left_out[] = {
        {2, {512, 192, 10}},      {2, {784, 256, 10}},         {3, {512, 384, 384, 10}},
        {3, {784, 768, 768, 10}}, {3, {1280, 1536, 1280, 10}},
    };
    size_t most_samples = list->calibration->device.is_gpu ? 4096 : 1024;
    for (size_t samples = 16; samples <= most_samples; samples *= 4) {
        for (size_t index = 0; index < PK_COUNT_OF(fitted); index++) {
            add_mlp(list, &fitted[index], samples);
        }
        for (size_t index = 0; index < PK_COUNT_OF(left_out) && samples < most_samples; index++) {
            add_mlp(list, &left_out[index], 2 * samples);
        }
    }
}

static void add_factorisation(listing *list, size_t footprint_bytes, uint32_t rank)
{
    uint32_t rows = (uint32_t)(footprint_bytes / sizeof(float) / rank);
    pk_case recipe = {
        .factorisation = {rows - rows / ROWS_PER_ITEM, rows / ROWS_PER_ITEM, rank},
        .count = (size_t)rows * RATINGS_PER_ROW,
    };
    pk_operation epoch = {PK_OP_FACTORISATION,        PK_FP32,
                          (double)recipe.count,       recipe.factorisation.users,
                          recipe.factorisation.items, .k = rank};
    if (rows <= MOST_ROWS) {
        add(list, &epoch, &recipe);
    }
}

static void add_streams(listing *list, size_t footprint_bytes)
{
    size_t count = footprint_bytes / sizeof(float) / 3;
    add(list, &(pk_operation){PK_OP_MOMENTUM, PK_FP32, 1, 1, .n = (double)count},
        &(pk_case){.count = count});

    count = footprint_bytes / sizeof(float) / 2;
    add(list, &(pk_operation){PK_OP_REDUCTION, PK_FP32, 1, 1, .n = (double)count},
        &(pk_case){.count = count});
}

void pk_cases_list(pk_calibration *calibration, uint64_t largest_bytes,
                   pk_case cases[PK_MAX_TIMINGS])
{
    listing list = {calibration, cases, (double)largest_bytes};
    add_mlps(&list);
    /* Below the first knot, the cost of a call can be told from that of its bytes. */
    add_streams(&list, PK_COST_FIRST_KNOT_BYTES / 8);
    for (int knot = 0; knot < PK_COST_KNOTS; knot++) {
        size_t bytes = (size_t)PK_COST_FIRST_KNOT_BYTES << knot;
        add_streams(&list, bytes);
        add_factorisation(&list, bytes, 32);
        add_factorisation(&list, bytes, 128);
        if (knot > 0) {
            add_streams(&list, bytes / 4 * 3);
        }
        if (knot % 2 == 0 && knot > 0) {
            add_factorisation(&list, bytes / 4 * 3, 64);
        }
    }
}
