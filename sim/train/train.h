/* Runs a scenario's jobs. It opens no file: loaded data in, records out. */
#pragma once

#include "base/pulse.h"
#include "scenario/record.h"
#include "scenario/scenario.h"

PdResults *pd_train(const PdScenario *scenario, const PdSink *sink, PdPulse *pulse, GError **error);

void pd_results_free(PdResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdResults, pd_results_free)
