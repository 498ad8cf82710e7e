/* Bandwidth sharing on SimGrid. Transfers have no latency here, and the caller owns the clock. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PdFluid PdFluid;
typedef struct PdTransfer PdTransfer;

/* Several may exist at once, and do not affect each other. The first transfer of a process makes
 * its one SimGrid engine, so a process must not fork after it. */
PdFluid *pd_fluid_new(int links);
void pd_fluid_free(PdFluid *fluid);

/* `bandwidth` is indexed by link, and positive along the route. A transfer never exceeds the
 * narrowest bandwidth that it started with: restart it when one of its links changes. */
PdTransfer *pd_fluid_start(PdFluid *fluid, const int *route, int hops, const double *bandwidth,
                           double bytes, void *owner);

/* Ends a transfer early and returns the bytes that it had left. */
double pd_fluid_stop(PdFluid *fluid, PdTransfer *transfer);

/* Lets `limit_s` pass, or less if a transfer ends first. Returns the time that passed. */
double pd_fluid_advance(PdFluid *fluid, double limit_s);

/* The owner of a transfer that ended in the last advance; NULL when none is left. Take them all
 * before any other call. */
void *pd_fluid_take_ended(PdFluid *fluid);

#ifdef __cplusplus
}
#endif
