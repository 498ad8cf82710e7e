/* Allreduce as NCCL does it: for each size, the algorithm and protocol that a simple estimate
 * finds quickest. The structure follows NCCL's source; the cost model is our own. */
#include "algorithms.h"

#include <math.h>

typedef enum {
    LL,
    LL128,
    SIMPLE,
    PROTOCOLS
} Protocol;

/* What an algorithm takes on the bare links. */
typedef struct {
    double latency_s, s_per_byte;
} Bare;

typedef struct {
    int algorithm, protocol; /* 0 for any, or else the one allowed plus one */
    bool has_ll128;
    int nics_per_gpu;
    double launch_s, floor_s, proxy_s, switch_sync_s;
    double sync_s[PROTOCOLS], copy_rate[PROTOCOLS];
    double ll_efficiency, tree_efficiency, switch_efficiency;

    Layout layout; /* found at the first call, as NCCL does when a communicator is made */
    Bare bare[ALGORITHMS];
} Nccl;

/* Published: LL sends a flag for every 4 bytes of data, and LL128 one of 8 bytes for every 120. */
static const double wire_bytes[PROTOCOLS] = {2, 128.0 / 120, 1};
/* Assumed, near the steps of NCCL's default buffers. */
static const double largest_piece_bytes[PROTOCOLS] = {16 << 10, 128 << 10, 512 << 10};
/* Assumed: a message above this is cut into more pieces as well as larger ones. */
static const double grain_bytes = 1024;

static double bare_time_s(const Nccl *self, const PdAllreduceView *view, Algorithm algorithm,
                          double bytes)
{
    PdPlan *plan = plan_algorithm(view->host, &self->layout, algorithm, (PdPatternCosts){0});
    double time_s = view->host->plan_time_s(plan, view->group, bytes);
    view->host->plan_free(plan);
    return time_s;
}

static void survey(Nccl *self, const PdAllreduceView *view)
{
    const double probe_bytes = 1e9;
    self->layout = find_layout(view->host, view->group, self->nics_per_gpu);
    for (Algorithm algorithm = RING; algorithm < ALGORITHMS; algorithm++) {
        Bare *bare = &self->bare[algorithm];
        bool can_run = algorithm != SWITCH || has_adding_switches(&self->layout);
        bare->latency_s = can_run ? bare_time_s(self, view, algorithm, 0) : INFINITY;
        if (isfinite(bare->latency_s)) {
            bare->s_per_byte =
                (bare_time_s(self, view, algorithm, probe_bytes) - bare->latency_s) / probe_bytes;
        }
    }
}

/* The inverse of the rings' bus bandwidth. */
static double bus_s_per_byte(const Nccl *self)
{
    return self->bare[RING].s_per_byte * self->layout.ranks / (2.0 * (self->layout.ranks - 1));
}

/* What the GPUs' kernels can keep up, as opposed to the links. */
static double kernel_s_per_byte(const Nccl *self, Algorithm algorithm, Protocol protocol)
{
    double s_per_byte = self->bare[algorithm].s_per_byte;
    if (algorithm == TREE) {
        s_per_byte = fmax(s_per_byte, 2 * bus_s_per_byte(self) / self->tree_efficiency);
    } else if (algorithm == SWITCH) {
        s_per_byte /= self->switch_efficiency;
    }
    return s_per_byte * fmax(wire_bytes[protocol], protocol == LL ? 1 / self->ll_efficiency : 0);
}

static double chain_s(const Nccl *self, Algorithm algorithm, const PdPatternCosts *costs)
{
    Hops hops = count_hops(&self->layout, algorithm);
    return self->bare[algorithm].latency_s + hops.all * costs->hop_s +
           hops.remote * costs->remote_hop_s;
}

/* All of a ring's GPUs send from the start, and with several pieces in flight a step takes about
 * the larger of its latency and its transfer. We join the two limits in quadrature. The first hop
 * and the last always show. */
static double hidden_in_ring(const Nccl *self, const PdPatternCosts *costs)
{
    double latency_s = chain_s(self, RING, costs);
    double shown_s = fmax(hypot(latency_s, costs->least_move_s) - costs->least_move_s,
                          latency_s / (self->layout.ranks - 1));
    return shown_s < latency_s ? 1 - shown_s / latency_s : 0;
}

static PdPatternCosts costs_of(const Nccl *self, Algorithm algorithm, Protocol protocol,
                               double bytes)
{
    double chain_bytes = algorithm == TREE ? bytes
                                           : bytes / (algorithm == RING ? self->layout.ranks
                                                                        : self->layout.most_gpus);
    double piece_bytes =
        fmin(fmin(chain_bytes, sqrt(chain_bytes * grain_bytes)), largest_piece_bytes[protocol]);
    double on_wire_s =
        piece_bytes * wire_bytes[protocol] * bus_s_per_byte(self) * self->layout.nics;
    PdPatternCosts costs = {
        .launch_s = self->launch_s + (algorithm == SWITCH ? self->switch_sync_s : 0),
        .hop_s = self->sync_s[protocol] + piece_bytes / self->copy_rate[protocol],
        .remote_hop_s = self->layout.nodes > 1 ? self->proxy_s + on_wire_s : 0,
        .overhead = wire_bytes[protocol] - 1,
        .least_move_s = bytes * kernel_s_per_byte(self, algorithm, protocol),
        .least_s = self->floor_s,
    };
    costs.hidden = algorithm == RING ? hidden_in_ring(self, &costs) : 0;
    return costs;
}

static double estimate_s(const Nccl *self, Algorithm algorithm, const PdPatternCosts *costs)
{
    return costs->launch_s + (1 - costs->hidden) * chain_s(self, algorithm, costs) +
           costs->least_move_s;
}

static bool is_allowed(const Nccl *self, Algorithm algorithm, Protocol protocol)
{
    return (self->algorithm == 0 || self->algorithm == (int)algorithm + 1) &&
           (self->protocol == 0 ? protocol != LL128 || self->has_ll128
                                : self->protocol == (int)protocol + 1) &&
           (algorithm != SWITCH || protocol == SIMPLE);
}

static PdPlan *plan_quickest(void *state, const PdAllreduceView *view)
{
    Nccl *self = state;
    if (self->layout.ranks == 0) {
        survey(self, view);
    }
    Algorithm best = RING;
    PdPatternCosts best_costs = {0};
    double best_s = INFINITY;
    for (Algorithm algorithm = RING; algorithm < ALGORITHMS; algorithm++) {
        for (Protocol protocol = LL; protocol < PROTOCOLS; protocol++) {
            PdPatternCosts costs = costs_of(self, algorithm, protocol, view->bytes);
            double time_s = estimate_s(self, algorithm, &costs);
            if (is_allowed(self, algorithm, protocol) && time_s < best_s) {
                best = algorithm;
                best_costs = costs;
                best_s = time_s;
            }
        }
    }
    if (isinf(best_s)) {
        view->host->refuse(
            view->host, "%s",
            self->algorithm == SWITCH + 1
                ? "'algorithm: switch' needs the simple protocol, as many GPUs in each node, and "
                  "'reduces: true' on the fabric or on an interconnect of 3 GPUs or more"
                : "no route joins some of the GPUs that it would send between");
        return NULL;
    }
    return plan_algorithm(view->host, &self->layout, best, best_costs);
}

static const PdOption options[] = {
    {"algorithm", PD_OPTION_CHOICE, offsetof(Nccl, algorithm), "auto", 0, 0,
     "As NCCL_ALGO; `switch` adds in NVSwitches (NVLS) or the fabric (SHARP)",
     "auto|ring|tree|switch"},
    {"protocol", PD_OPTION_CHOICE, offsetof(Nccl, protocol), "auto", 0, 0, "As NCCL_PROTO",
     "auto|ll|ll128|simple"},
    {"ll128", PD_OPTION_FLAG, offsetof(Nccl, has_ll128), "true", 0, 0,
     "Whether `auto` may pick LL128, which NCCL allows only with NVLink", NULL},
    {"nics_per_gpu", PD_OPTION_COUNT, offsetof(Nccl, nics_per_gpu), "32", 1, 32,
     "The most NICs that one GPU can feed", NULL},
    {"launch", PD_OPTION_TIME, offsetof(Nccl, launch_s), "4.4us", 0, 1,
     "To start the kernels; from NCCL's tuner", NULL},
    {"floor", PD_OPTION_TIME, offsetof(Nccl, floor_s), "0", 0, 1,
     "The least time of a call, where the host cannot issue them faster", NULL},
    {"proxy", PD_OPTION_TIME, offsetof(Nccl, proxy_s), "1.8us", 0, 1,
     "Added to a hop between nodes; it makes one over InfiniBand the 5 us of NCCL's tuner", NULL},
    {"ll128_sync", PD_OPTION_TIME, offsetof(Nccl, sync_s[LL128]), "0.9us", 0, 1,
     "Added to a hop under LL128; it makes one over NVLink the 1.9 us of NCCL's tuner", NULL},
    {"simple_sync", PD_OPTION_TIME, offsetof(Nccl, sync_s[SIMPLE]), "2.4us", 0, 1,
     "The same under Simple, for the tuner's 3.4 us", NULL},
    {"switch_sync", PD_OPTION_TIME, offsetof(Nccl, switch_sync_s), "25us", 0, 1,
     "Added to the launch when switches add; assumed", NULL},
    {"ll_copy", PD_OPTION_BANDWIDTH, offsetof(Nccl, copy_rate[LL]), "2GB/s", 1, 1e15,
     "How fast a GPU passes one piece on under LL; assumed", NULL},
    {"ll128_copy", PD_OPTION_BANDWIDTH, offsetof(Nccl, copy_rate[LL128]), "12GB/s", 1, 1e15,
     "The same under LL128; assumed", NULL},
    {"simple_copy", PD_OPTION_BANDWIDTH, offsetof(Nccl, copy_rate[SIMPLE]), "20GB/s", 1, 1e15,
     "The same under Simple; assumed", NULL},
    {"ll_efficiency", PD_OPTION_FRACTION, offsetof(Nccl, ll_efficiency), "25%", 0.001, 0.5,
     "The share of the links' bandwidth that LL reaches; from NCCL's tuner", NULL},
    {"tree_efficiency", PD_OPTION_FRACTION, offsetof(Nccl, tree_efficiency), "90%", 0.001, 2,
     "The most bus bandwidth of trees, against that of rings; from NCCL's tuner", NULL},
    {"switch_efficiency", PD_OPTION_FRACTION, offsetof(Nccl, switch_efficiency), "85%", 0.001, 1,
     "The share of the links' bandwidth at which switches add; assumed", NULL},
    {0},
};

static const PdAllreduceHooks hooks = {.plan = plan_quickest};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_ALLREDUCE, hooks),
    .name = "nccl",
    .summary = "Rings, trees or in-switch sums over all NICs, chosen by size with a protocol",
    .source = "NVIDIA NCCL, github.com/NVIDIA/nccl",
    .flags = PD_RECONSTRUCTION,
    .state_size = sizeof(Nccl),
    .options = options,
};
