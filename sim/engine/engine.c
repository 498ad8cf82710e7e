#include "engine/engine.h"

#include "base/random.h"
#include "engine/fluid.h"

#include <math.h>
#include <string.h>

typedef enum {
    DELAYED,
    ALONE,
    SHARING,
    STALLED,
    ARRIVING
} FlowState;

struct PdFlow {
    PdEngine *engine;
    const PdRoute *route;
    FlowState state;
    double bytes; /* left when it entered its state */
    double rate;  /* while alone */
    PdTimer timer;
    PdTransfer *transfer; /* while sharing */
    PdCallback arrived;
    void *data;
    GList place;
};

struct PdEngine {
    bool exact;
    double now_s;
    PdTimers timers;
    PdFluid *fluid;
    GQueue flows;
    int sharing;
    uint64_t link_state;
    double *bandwidth;
    int *users;     /* flows moving over each link */
    PdFlow **alone; /* the link's one user, if that is a timer */
};

PdEngine *pd_engine_new(const PdGraph *graph, bool exact)
{
    PdEngine *engine = g_new(PdEngine, 1);
    *engine = (PdEngine){
        .exact = exact,
        .fluid = pd_fluid_new(graph->links),
        .bandwidth = pd_copy(graph->bandwidth, graph->links),
        .users = pd_new(int, graph->links),
        .alone = pd_new(PdFlow *, graph->links),
    };
    return engine;
}

void pd_engine_free(PdEngine *engine)
{
    if (engine == NULL) {
        return;
    }
    pd_fluid_free(engine->fluid);
    for (GList *place; (place = g_queue_pop_head_link(&engine->flows)) != NULL;) {
        g_free(place->data);
    }
    pd_timers_clear(&engine->timers);
    g_free(engine->bandwidth);
    g_free(engine->users);
    g_free(engine->alone);
    g_free(engine);
}

double pd_engine_now(const PdEngine *engine)
{
    return engine->now_s;
}

void pd_engine_rewind(PdEngine *engine)
{
    g_assert(pd_timers_first(&engine->timers) == NULL && engine->flows.length == 0);
    engine->now_s = 0;
}

void pd_engine_set_timer(PdEngine *engine, PdTimer *timer, double at_s)
{
    if (isinf(at_s)) {
        pd_timers_cancel(&engine->timers, timer);
    } else {
        pd_timers_set(&engine->timers, timer, MAX(at_s, engine->now_s));
    }
}

void pd_engine_cancel_timer(PdEngine *engine, PdTimer *timer)
{
    pd_timers_cancel(&engine->timers, timer);
}

static void count_on_links(PdFlow *flow, int change, PdFlow *alone)
{
    for (int hop = 0; hop < flow->route->hops; hop++) {
        flow->engine->users[flow->route->link[hop]] += change;
        flow->engine->alone[flow->route->link[hop]] = alone;
    }
}

/* Takes a moving flow off its links, and keeps what it has left. */
static void withdraw(PdFlow *flow)
{
    PdEngine *engine = flow->engine;
    if (flow->state == ALONE) {
        flow->bytes = (flow->timer.at_s - engine->now_s) * flow->rate;
        pd_engine_cancel_timer(engine, &flow->timer);
    } else if (flow->state == SHARING) {
        flow->bytes = flow->transfer ? pd_fluid_stop(engine->fluid, flow->transfer) : 0;
        flow->transfer = NULL;
        engine->sharing--;
    } else {
        return;
    }
    count_on_links(flow, -1, NULL);
    flow->state = STALLED;
}

static void arrive_now(PdFlow *flow)
{
    flow->state = ARRIVING;
    pd_engine_set_timer(flow->engine, &flow->timer, flow->engine->now_s);
}

static void share(PdFlow *flow)
{
    PdEngine *engine = flow->engine;
    flow->state = SHARING;
    flow->transfer = pd_fluid_start(engine->fluid, flow->route->link, flow->route->hops,
                                    engine->bandwidth, flow->bytes, flow);
    engine->sharing++;
    count_on_links(flow, 1, NULL);
}

/* Whether all that is left of a flow is the rounding of the clock. */
static bool is_spent(const PdFlow *flow)
{
    return flow->bytes <= flow->rate * flow->engine->now_s * 1e-15;
}

static void admit(PdFlow *flow)
{
    PdEngine *engine = flow->engine;
    const PdRoute *route = flow->route;
    flow->rate = INFINITY;
    for (int hop = 0; hop < route->hops; hop++) {
        flow->rate = MIN(flow->rate, engine->bandwidth[route->link[hop]]);
    }
    if (flow->rate <= 0) {
        flow->state = STALLED;
        return;
    }
    if (route->hops == 0 || flow->bytes <= 0) {
        arrive_now(flow);
        return;
    }
    bool shares = engine->exact;
    for (int hop = 0; hop < route->hops; hop++) {
        PdFlow *other = engine->alone[route->link[hop]];
        if (other != NULL) {
            withdraw(other);
            (is_spent(other) ? arrive_now : share)(other);
        }
        shares |= engine->users[route->link[hop]] > 0;
    }
    if (shares) {
        share(flow);
        return;
    }
    flow->state = ALONE;
    count_on_links(flow, 1, flow);
    pd_engine_set_timer(engine, &flow->timer, engine->now_s + flow->bytes / flow->rate);
}

static void on_flow_timer(void *data)
{
    PdFlow *flow = data;
    if (flow->state == DELAYED) {
        admit(flow);
        return;
    }
    PdCallback arrived = flow->arrived;
    void *receiver = flow->data;
    pd_engine_cancel_flow(flow->engine, flow);
    arrived(receiver);
}

PdFlow *pd_engine_send(PdEngine *engine, const PdRoute *route, double bytes, double delay_s,
                       PdCallback arrived, void *data)
{
    PdFlow *flow = g_new(PdFlow, 1);
    *flow = (PdFlow){.engine = engine,
                     .route = route,
                     .state = DELAYED,
                     .bytes = bytes,
                     .timer = {.fire = on_flow_timer, .data = flow},
                     .arrived = arrived,
                     .data = data,
                     .place = {.data = flow}};
    g_queue_push_tail_link(&engine->flows, &flow->place);
    pd_engine_set_timer(engine, &flow->timer, engine->now_s + delay_s);
    return flow;
}

void pd_engine_cancel_flow(PdEngine *engine, PdFlow *flow)
{
    withdraw(flow);
    pd_engine_cancel_timer(engine, &flow->timer);
    g_queue_unlink(&engine->flows, &flow->place);
    g_free(flow);
}

static bool is_on_link(const PdFlow *flow, int link)
{
    if (flow->state == DELAYED || flow->state == ARRIVING) {
        return false;
    }
    for (int hop = 0; hop < flow->route->hops; hop++) {
        if (flow->route->link[hop] == link) {
            return true;
        }
    }
    return false;
}

static uint64_t hash_link(int link, double bandwidth)
{
    uint64_t bits = 0;
    memcpy(&bits, &bandwidth, sizeof bits);
    return pd_mix(pd_mix((uint64_t)link) + bits);
}

void pd_engine_set_bandwidth(PdEngine *engine, int link, double bandwidth)
{
    g_autoptr(GPtrArray) affected = g_ptr_array_new();
    for (const GList *place = engine->flows.head; place != NULL; place = place->next) {
        if (is_on_link(place->data, link)) {
            withdraw(place->data);
            g_ptr_array_add(affected, place->data);
        }
    }
    engine->link_state ^= hash_link(link, engine->bandwidth[link]) ^ hash_link(link, bandwidth);
    engine->bandwidth[link] = bandwidth;
    for (guint i = 0; i < affected->len; i++) {
        admit(affected->pdata[i]);
    }
}

const double *pd_engine_bandwidths(const PdEngine *engine)
{
    return engine->bandwidth;
}

uint64_t pd_engine_link_state(const PdEngine *engine)
{
    return engine->link_state;
}

int pd_engine_blocking_link(const PdEngine *engine)
{
    for (const GList *place = engine->flows.head; place != NULL; place = place->next) {
        const PdFlow *flow = place->data;
        for (int hop = 0; flow->state == STALLED && hop < flow->route->hops; hop++) {
            if (engine->bandwidth[flow->route->link[hop]] <= 0) {
                return flow->route->link[hop];
            }
        }
    }
    return -1;
}

static void advance_sharing_flows(PdEngine *engine, double until_s)
{
    double limit_s = until_s - engine->now_s;
    double passed_s = pd_fluid_advance(engine->fluid, limit_s);
    engine->now_s = passed_s < limit_s ? MIN(until_s, engine->now_s + passed_s) : until_s;
    for (PdFlow *flow; (flow = pd_fluid_take_ended(engine->fluid)) != NULL;) {
        flow->transfer = NULL;
        withdraw(flow);
        arrive_now(flow);
    }
}

bool pd_engine_step(PdEngine *engine)
{
    PdTimer *timer = pd_timers_first(&engine->timers);
    if (engine->sharing > 0 && (timer == NULL || timer->at_s > engine->now_s)) {
        advance_sharing_flows(engine, timer != NULL ? timer->at_s : INFINITY);
        return true;
    }
    if (timer == NULL || (engine->timers.foreground == 0 && engine->sharing == 0)) {
        return false;
    }
    engine->now_s = timer->at_s;
    pd_timers_cancel(&engine->timers, timer);
    timer->fire(timer->data);
    return true;
}
