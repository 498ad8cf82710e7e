/* Makes plans in each way, in turn, and asks the host about them. Twin: chooser.py. */
#include <paddock/allreduce.h>
#include <string.h>

typedef struct {
    int made;
} Chooser;

static int *counting(const PdHost *host, int first, int count)
{
    int *values = host->alloc(host, (size_t)count, sizeof(int));
    for (int i = 0; i < count; i++) {
        values[i] = first + i;
    }
    return values;
}

/* Down a chain of ranks and back, as a stream. */
static PdPlan *chain(const PdHost *host, int ranks)
{
    PdPlan *plan = host->plan_new(PD_ALLREDUCE, ranks, 2);
    PdSend *edges = host->alloc(host, (size_t)ranks, sizeof(PdSend));
    for (int i = 0; i < ranks; i++) {
        edges[i].channel = i % 2;
    }
    PdPattern tree = {.kind = PD_TREE_REDUCE,
                      .members = ranks,
                      .ranks = counting(host, 0, ranks),
                      .parent = counting(host, -1, ranks),
                      .count = 2,
                      .pieces = 2,
                      .streams = true,
                      .costs = {.launch_s = 1e-4, .overhead = 0.25, .overlaps = true},
                      .edges = edges};
    host->plan_add_pattern(plan, &tree);
    host->plan_next_phase(plan);
    tree.kind = PD_TREE_BROADCAST;
    host->plan_add_pattern(plan, &tree);
    host->plan_set_method(plan, "chain");
    return plan;
}

static PdPlan *star(const PdHost *host, const PdGroup *group)
{
    PdPlan *plan = host->plan_new(PD_ALLREDUCE, group->ranks, 1);
    for (int rank = 1; rank < group->ranks; rank++) {
        PdSend inward = {.from = rank, .count = 1, .op = PD_SEND_REDUCE, .channel = 1};
        PdSend outward = {.round = 1, .to = rank, .count = 1, .op = PD_SEND_COPY};
        outward.via = &group->gpu[1];
        outward.via_count = rank > 1 ? 1 : 0;
        host->plan_add_send(plan, &inward);
        host->plan_add_send(plan, &outward);
    }
    return plan;
}

static void add_receiver(const PdSend *send, void *sum)
{
    *(int *)sum += send->to * send->count;
}

static void ask_about(const PdAllreduceView *view, const PdPlan *plan)
{
    const PdHost *host = view->host;
    const PdGroup *group = view->group;
    PdRouter *router = host->router_for(group);
    const int *links = NULL;
    int hops = host->route(router, group, &(PdSend){.to = group->ranks - 1}, &links);
    int last = links[hops - 1];
    int receivers = 0;
    host->plan_each_send(plan, add_receiver, &receivers);
    host->event(host, "route", -1, group->graph->latency_s[last] + group->graph->from[last]);
    host->event(host, "receivers", -1, receivers);
    host->event(host, "rounds", -1, host->plan_rounds(plan) + 1000 * host->plan_chunks(plan));
    host->event(host, "time", -1, host->plan_time_s(plan, group, view->bytes));
    host->event(host, "limited", -1, host->plan_time_under_s(host, router, plan, group, 1e6, 9));
    host->event(host, "bound", -1, host->collective_bound_s(view->collective, group, view->bytes));
    double played_s = host->stream_played_s(router, plan, group, view->bytes);
    host->event(host, "played", -1, played_s < 9 ? played_s : 9);
    host->router_free(router);
}

static PdPlan *plan(void *state, const PdAllreduceView *view)
{
    Chooser *self = state;
    const PdHost *host = view->host;
    int turn = self->made++ % 3;
    PdPlan *made = NULL;
    if (view->collective != PD_ALLREDUCE || turn == 2) {
        made = host->plan_of_policy(host, "ring", view->group, view->bytes);
    } else if (turn == 0) {
        made = chain(host, view->group->ranks);
    } else {
        made = star(host, view->group);
    }
    ask_about(view, made);
    return made;
}

static bool replan(void *state, const PdAllreduceView *view, const double *measured)
{
    const Chooser *self = state;
    const PdHost *host = view->host;
    PdGraph changed = *view->group->graph;
    changed.bandwidth = measured;
    PdGroup group = {&changed, view->group->ranks, view->group->gpu};
    host->event(host, "new-bound", -1, host->bound_s(&group, view->bytes));
    host->event(host, "outlook", -1, view->steps_left + view->exposed_s + view->reconfigure_s);
    if (self->made < 4) {
        host->replan_later(host);
    }
    return view->steps_done % 2 == 0;
}

static PdPlan *synthesise(void *state, const PdAllreduceView *view,
                          const PdSynthesisRequest *request, PdSynthesisReport *report)
{
    (void)state;
    view->host->progress(view->host, 0.5, "half way");
    memcpy(report->method, "a star", sizeof "a star");
    report->candidates = request->chunks + (request->form == PD_FORM_TREE ? 10 : 0);
    return star(view->host, view->group);
}

static const PdAllreduceHooks hooks = {.plan = plan,
                                       .replan = replan,
                                       .synthesise = synthesise,
                                       .other_collectives = 1 << PD_ALLGATHER,
                                       .hears_of_recoveries = true};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_ALLREDUCE, hooks),
    .name = "chooser",
    .summary = "A chain, a star and a ring in turn",
    .state_size = sizeof(Chooser),
};
