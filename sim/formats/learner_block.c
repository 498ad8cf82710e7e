#include "formats/workload_file.h"

typedef struct {
    int kind, better;
    const char *metric;
    double target;
} LearnerKeys;

static const PdOption learner_keys[] = {
    PD_KEY_CHOICE(LearnerKeys, kind, "kind", "noise", "noise", "The learner"),
    PD_KEY_TEXT(LearnerKeys, metric, "metric", "accuracy", "The metric's name"),
    PD_KEY_CHOICE(LearnerKeys, better, "better", "higher", "higher|lower", "Which way is better"),
    PD_KEY(LearnerKeys, target, "target", FRACTION, PD_UNSET, -PD_HUGE, PD_HUGE,
           "The metric at which training ends"),
    {0},
};

typedef struct {
    int base_batch;
    double estimate_noise;
    PdNode *curve, *noise;
} NoiseKeys;

static const PdOption noise_keys[] = {
    PD_KEY(NoiseKeys, base_batch, "base_batch", COUNT, PD_REQUIRED, 1, PD_MAX_BATCH,
           "The batch that progress and variance refer to"),
    PD_KEY_BLOCK(NoiseKeys, curve, "curve", PD_REQUIRED, "Points [progress, metric]"),
    PD_KEY_BLOCK(NoiseKeys, noise, "noise", PD_REQUIRED,
                 "For each validated global batch, points [progress, squared norm, variance]"),
    PD_KEY(NoiseKeys, estimate_noise, "estimate_noise", FRACTION, "10%", 0, 10,
           "The deviation of a measured gradient norm; assumed"),
    {0},
};

static int compare_batches(const void *a, const void *b)
{
    return ((const PdNoiseRun *)a)->batch - ((const PdNoiseRun *)b)->batch;
}

static bool read_noise_run(const PdNode *points, PdLearnerSpec *spec, GError **error)
{
    static const PdPointColumn columns[] = {{"progress", PD_PLAIN, 0},
                                            {"squared norm", PD_PLAIN, 0},
                                            {"variance", PD_PLAIN, PD_POSITIVE}};
    PdNode batch = {.kind = PD_NODE_SCALAR, .place = points->place, .text = points->key};
    PdNoiseRun run = {0};
    if (!pd_node_count_value(&batch, "batch", spec->base_batch, PD_MAX_BATCH, &run.batch, error)) {
        return false;
    }
    run.sqr = pd_curve_new();
    run.var = pd_curve_new();
    g_array_append_val(spec->noise.runs, run);
    spec->max_batch = MAX(spec->max_batch, run.batch);
    return pd_points_read(points, columns, 3, (PdCurve *[]){run.sqr, run.var}, error);
}

static bool read_noise_learner(const NoiseKeys *keys, PdLearnerSpec *spec, GError **error)
{
    static const PdPointColumn columns[] = {{"progress", PD_PLAIN, 0},
                                            {"metric", PD_PLAIN, -PD_HUGE}};
    spec->kind = PD_LEARNER_NOISE;
    spec->base_batch = keys->base_batch;
    spec->max_batch = keys->base_batch;
    spec->noise.estimate_noise = keys->estimate_noise;
    if (!pd_points_read(keys->curve, columns, 2, &spec->noise.metric, error)) {
        return false;
    }
    if (spec->noise.metric->len < 2) {
        return pd_refuse_at(error, keys->curve->place, "'curve' needs two points or more");
    }
    if (keys->noise->kind != PD_NODE_MAP || pd_node_count(keys->noise) == 0) {
        return pd_refuse_at(error, keys->noise->place,
                            "'noise' maps batches to points, like {128: [[0, 1.5, 6]]}");
    }
    for (int i = 0; i < pd_node_count(keys->noise); i++) {
        if (!read_noise_run(pd_node_at(keys->noise, i), spec, error)) {
            return false;
        }
    }
    g_array_sort(spec->noise.runs, compare_batches);
    return true;
}

bool pd_learner_read(PdNode *map, PdWorkload *workload, GError **error)
{
    PdLearnerSpec *spec = &workload->learner;
    LearnerKeys keys = {.target = NAN};
    NoiseKeys noise = {0};
    if (!pd_options_read_both(map, "the learner", learner_keys, &keys, noise_keys, &noise, error)) {
        return false;
    }
    spec->metric_name = keys.metric;
    spec->lower_is_better = keys.better == 1;
    spec->target = keys.target;
    return read_noise_learner(&noise, spec, error);
}
