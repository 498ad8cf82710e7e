/* A reduce-scatter and an allgather around one ring, in rank order. */
#include <paddock/allreduce.h>

typedef struct {
    int channels;
} Ring;

static PdPlan *plan_ring(void *state, const PdAllreduceView *view)
{
    const Ring *self = state;
    const PdHost *host = view->host;
    int ranks = view->group->ranks;
    int *order = host->alloc(host, (size_t)ranks, sizeof(int));
    for (int rank = 0; rank < ranks; rank++) {
        order[rank] = rank;
    }
    PdPlan *plan = host->plan_new(PD_ALLREDUCE, ranks, ranks * self->channels);
    for (PdPatternKind kind = PD_RING_SCATTER; kind <= PD_RING_GATHER; kind++) {
        for (int channel = 0; channel < self->channels; channel++) {
            PdPattern ring = {.kind = kind,
                              .members = ranks,
                              .ranks = order,
                              .chunk = channel * ranks,
                              .count = ranks,
                              .channel = channel};
            host->plan_add_pattern(plan, &ring);
        }
        host->plan_next_phase(plan);
    }
    return plan;
}

static const PdOption options[] = {
    {"channels", PD_OPTION_COUNT, offsetof(Ring, channels), "1", 1, 64,
     "Rings side by side; they spread over parallel cables and a GPU's NICs", NULL},
    {0},
};

static const PdAllreduceHooks hooks = {.plan = plan_ring};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_ALLREDUCE, hooks),
    .name = "ring",
    .summary = "Reduce-scatter, then allgather, around a ring in rank order",
    .source = "Textbook",
    .state_size = sizeof(Ring),
    .options = options,
};
