/* Keeps the quickest of the plans that a search comes up with. */
#pragma once

#include <paddock/allreduce.h>

typedef struct {
    const PdAllreduceView *view;
    const PdSynthesisRequest *request;
    PdSynthesisReport *report;
    PdRouter *router;
    double bound_s;
    PdPlan *best;
    double best_s;
} Contest;

/* Takes a plan, which may be NULL, and times it. The rest of the arguments name its method. */
void contest_enter(Contest *contest, PdPlan *plan, const char *format, ...) PD_PRINTF(3, 4);

/* Shows progress. False once there is a plan, and the user has asked to stop. */
bool contest_goes_on(const Contest *contest, double fraction, const char *stage);

/* Each enters the plans of one family. */
void enter_direct_plans(Contest *contest);
void enter_pipelined_plans(Contest *contest);
void enter_forests(Contest *contest);
