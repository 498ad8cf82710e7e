/* The two searches. Both return as the `synthesise` hook does. */
#pragma once

#include <paddock/allreduce.h>

/* Builds plans of several families, and keeps the quickest on the engine. */
PdPlan *search_at_scale(const PdAllreduceView *view, const PdSynthesisRequest *request,
                        PdSynthesisReport *report);

/* Finds the fewest rounds with a SAT solver. */
PdPlan *search_exactly(const PdAllreduceView *view, const PdSynthesisRequest *request,
                       PdSynthesisReport *report);
