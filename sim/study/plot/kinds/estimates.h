/* A case's numbers over its seeds, with their 95% intervals. */
#pragma once

#include "base/stats.h"
#include "study/plot/kinds/kinds.h"

/* A measure's name on an axis. */
const char *pd_measure_label(PdMeasure measure);

/* Whether it is a cost of getting to the target, which a run that fell short understates. */
bool pd_measure_is_effort(PdMeasure measure);

/* Over the runs that did not fail. */
PdInterval pd_case_mean(const PdCase *of, PdMeasure measure);

/* The same, but NAN for an effort if any run fell short. */
PdInterval pd_case_value(const PdCase *of, PdMeasure measure);

/* The case that differs from `of` only in being the baseline; or NULL. */
const PdCase *pd_case_baseline(const PdPlotting *plotting, const PdCase *of);

/* The baseline's time over the case's, paired by seed. It is NAN if any of the case's runs fell
 * short, and a lower bound if any of the baseline's did. */
PdInterval pd_case_speedup(const PdPlotting *plotting, const PdCase *of);
