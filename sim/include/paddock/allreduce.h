/* Allreduce policies plan how a bucket of gradients is summed. */
#ifndef PADDOCK_ALLREDUCE_H
#define PADDOCK_ALLREDUCE_H

#include <paddock/policy.h>
#include <paddock/synthesis.h>

typedef struct PdAllreduceView {
    const PdHost *host;
    const PdGroup *group; /* two ranks or more; links have the bandwidths last measured */
    double bytes;
} PdAllreduceView;

typedef struct PdAllreduceHooks {
    /* Returns a plan that the host then owns, or NULL after host->refuse or host->fail. It is
     * called once for each bucket size. Required. */
    PdPlan *(*plan)(void *state, const PdAllreduceView *view);
    /* Asked between steps, when a link was measured at another bandwidth than before; `measured`
     * holds every link's, though links that the job cannot use keep their first. True drops the
     * plans, so that `plan` is called again. Optional. */
    bool (*replan)(void *state, const PdAllreduceView *view, const double *measured);
    /* The tool behind `paddock synth`. It returns as `plan` does, and once host->progress says to
     * stop, with the best plan so far. Optional. */
    PdPlan *(*synthesise)(void *state, const PdAllreduceView *view,
                          const PdSynthesisRequest *request, PdSynthesisReport *report);
} PdAllreduceHooks;

#endif
