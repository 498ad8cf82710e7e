#include "scenario/learner_spec.h"

#include "base/arrays.h"

#include <math.h>

static void clear_run(void *data)
{
    PdNoiseRun *run = data;
    g_array_unref(run->sqr);
    g_array_unref(run->var);
}

PdLearnerSpec pd_learner_spec_new(void)
{
    PdLearnerSpec spec = {.target = NAN,
                          .max_batch = PD_MAX_BATCH,
                          .noise = {.metric = pd_curve_new(), .runs = pd_array_new(PdNoiseRun)}};
    g_array_set_clear_func(spec.noise.runs, clear_run);
    return spec;
}

void pd_learner_spec_clear(PdLearnerSpec *spec)
{
    g_array_unref(spec->noise.metric);
    g_array_unref(spec->noise.runs);
    pd_dataset_free(spec->real.data);
    g_strfreev(spec->torch.options);
}
