/* Trains on plans synthesised for the platform, and makes new ones when its links change. */
#include "search.h"

#include <math.h>

typedef struct {
    bool equal_replicas, replans;
    int most_sends;
    double threshold, replan_cost_s;
} Tars;

static PdPlan *synthesise(void *state, const PdAllreduceView *view,
                          const PdSynthesisRequest *request, PdSynthesisReport *report)
{
    (void)state;
    return (request->exact ? search_exactly : search_at_scale)(view, request, report);
}

static PdPlan *plan_bucket(void *state, const PdAllreduceView *view)
{
    const Tars *self = state;
    PdSynthesisRequest request = {.form = self->equal_replicas ? PD_FORM_TREE : PD_FORM_GENERAL,
                                  .most_sends = self->most_sends};
    return search_at_scale(view, &request, &(PdSynthesisReport){0});
}

static bool replan(void *state, const PdAllreduceView *view, const double *measured)
{
    const Tars *self = state;
    const PdHost *host = view->host;
    PdGraph graph = *view->group->graph;
    double change = 0;
    for (int link = 0; link < graph.links; link++) {
        double larger = fmax(measured[link], graph.bandwidth[link]);
        change = fmax(change, fabs(measured[link] - graph.bandwidth[link]) / fmax(larger, 1));
    }
    graph.bandwidth = measured;
    PdGroup group = {&graph, view->group->ranks, view->group->gpu};
    /* While a GPU is cut off, no plan is better than waiting. */
    if (!self->replans || change < self->threshold || isinf(host->bound_s(&group, view->bytes))) {
        return false;
    }
    host->event(host, "replan", -1, change);
    host->charge(host, self->replan_cost_s);
    return true;
}

static const PdOption options[] = {
    {"equal_replicas", PD_OPTION_FLAG, offsetof(Tars, equal_replicas), "false", 0, 0,
     "Use only plans that leave the same bits on every GPU", NULL},
    {"sends", PD_OPTION_COUNT, offsetof(Tars, most_sends), "600000", 1000, 1 << 24,
     "The most sends in a candidate plan; fewer make the search quicker", NULL},
    {"replan", PD_OPTION_FLAG, offsetof(Tars, replans), "true", 0, 0,
     "Make new plans when a link slows or recovers", NULL},
    {"threshold", PD_OPTION_FRACTION, offsetof(Tars, threshold), "20%", 0.001, 1,
     "The change in a link's bandwidth that causes that", NULL},
    {"replan_cost", PD_OPTION_TIME, offsetof(Tars, replan_cost_s), "1s", 0, 1e6,
     "How long training then pauses; assumed", NULL},
    {0},
};

static const PdAllreduceHooks hooks = {
    .plan = plan_bucket, .replan = replan, .synthesise = synthesise};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_ALLREDUCE, hooks),
    .name = "tars",
    .summary = "The quickest plan that a search finds for the topology and the size",
    .source = "Lv, Luo, Li and Xing, TARS, IWQoS 2024",
    .flags = PD_RECONSTRUCTION,
    .state_size = sizeof(Tars),
    .options = options,
};
