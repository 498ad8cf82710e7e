#include "study/plot/kinds/estimates.h"

#include <math.h>

const char *pd_measure_label(PdMeasure measure)
{
    static const char *const labels[PD_MEASURES] = {
        [PD_TIME_S] = "Time (s)",
        [PD_STEPS] = "Steps",
        [PD_SAMPLES] = "Samples",
        [PD_METRIC] = "Final metric",
        [PD_REACHED] = "Share that reached the target",
        [PD_REBALANCES] = "Rebalances",
        [PD_GPU_HOURS] = "GPU-hours",
        [PD_COST] = "Cost ($)",
        [PD_COMPUTE_S] = "Compute (s)",
        [PD_COMM_S] = "Communication (s)",
        [PD_WAIT_S] = "Waiting (s)",
    };
    return labels[measure];
}

bool pd_measure_is_effort(PdMeasure measure)
{
    return measure != PD_METRIC && measure != PD_REACHED && measure != PD_REBALANCES;
}

PdInterval pd_case_mean(const PdCase *of, PdMeasure measure)
{
    g_autofree double *values = pd_new(double, of->trials->len);
    size_t count = 0;
    for (int t = 0; t < pd_length(of->trials); t++) {
        const PdOutcome *outcome = &pd_trial_at(of, t)->outcome;
        if (outcome->failure == NULL && !isnan(outcome->value[measure])) {
            values[count++] = outcome->value[measure];
        }
    }
    return pd_mean_interval(values, count);
}

PdInterval pd_case_value(const PdCase *of, PdMeasure measure)
{
    return of->short_of_target > 0 && pd_measure_is_effort(measure) ? (PdInterval){NAN, NAN, NAN}
                                                                    : pd_case_mean(of, measure);
}

const PdCase *pd_case_baseline(const PdPlotting *plotting, const PdCase *of)
{
    PdCase wanted = *of;
    wanted.level[plotting->rivals] = plotting->baseline;
    return g_hash_table_lookup(plotting->findings->by_levels, &wanted);
}

/* The trial of this seed, which is usually at the same place; or NULL. */
static const PdTrial *find_seed(const PdCase *of, int seed, int likely)
{
    for (int i = 0; i < pd_length(of->trials); i++) {
        const PdTrial *trial = pd_trial_at(of, (likely + i) % pd_length(of->trials));
        if (trial->seed == seed) {
            return trial;
        }
    }
    return NULL;
}

PdInterval pd_case_speedup(const PdPlotting *plotting, const PdCase *of)
{
    const PdCase *baseline = pd_case_baseline(plotting, of);
    g_autofree double *old_s = pd_new(double, of->trials->len);
    g_autofree double *new_s = pd_new(double, of->trials->len);
    size_t pairs = 0;
    for (int t = 0; baseline != NULL && of->short_of_target == 0 && t < pd_length(of->trials);
         t++) {
        const PdTrial *rival = find_seed(baseline, pd_trial_at(of, t)->seed, t);
        if (rival != NULL && rival->outcome.failure == NULL) {
            old_s[pairs] = rival->outcome.value[PD_TIME_S];
            new_s[pairs++] = pd_trial_at(of, t)->outcome.value[PD_TIME_S];
        }
    }
    return pd_ratio_interval(old_s, new_s, pairs);
}
