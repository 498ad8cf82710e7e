/* Simulated time: timers, and flows that share links max-min fairly.
 *
 * SimGrid times every flow that shares a link. A flow that is alone on its links is a timer until
 * another joins it, unless the engine is exact. */
#pragma once

#include "cluster/router.h"
#include "engine/timers.h"

typedef struct PdEngine PdEngine;
typedef struct PdFlow PdFlow;

PdEngine *pd_engine_new(const PdGraph *graph, bool exact);
void pd_engine_free(PdEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdEngine, pd_engine_free)

double pd_engine_now(const PdEngine *engine);

/* Sets the clock of an engine that has no timer or flow back to 0. */
void pd_engine_rewind(PdEngine *engine);

/* Sets or moves a timer. A time in the past means now, and an infinite one cancels it. */
void pd_engine_set_timer(PdEngine *engine, PdTimer *timer, double at_s);
void pd_engine_cancel_timer(PdEngine *engine, PdTimer *timer);

/* Waits `delay_s`, which is where callers pay the route's latency, then moves the bytes and calls
 * `arrived`. The flow is gone once that is called, or once it is cancelled. */
PdFlow *pd_engine_send(PdEngine *engine, const PdRoute *route, double bytes, double delay_s,
                       PdCallback arrived, void *data);
void pd_engine_cancel_flow(PdEngine *engine, PdFlow *flow);

/* Changes a link, for flows under way too. At 0 they stall until it comes back. */
void pd_engine_set_bandwidth(PdEngine *engine, int link, double bandwidth);
const double *pd_engine_bandwidths(const PdEngine *engine);

/* Equal whenever all links have the bandwidths that they had before. */
uint64_t pd_engine_link_state(const PdEngine *engine);

/* A link that stalls a flow, or -1. */
int pd_engine_blocking_link(const PdEngine *engine);

/* Carries out the next event. False if only background timers and stalled flows are left. */
bool pd_engine_step(PdEngine *engine);
