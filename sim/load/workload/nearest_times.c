#include "load/workload/nearest_times.h"

#include "base/arrays.h"
#include "base/intern.h"
#include "load/platform/profile_file.h"

#include <math.h>

/* Assumed: devices further apart than this, such as a CPU and a GPU, say nothing of each other. */
static const double most_speed_ratio = 10;

/* Where the curve's first stretch would meet a batch of 0. That is mostly the host's time. */
static double fixed_s(const PdPassCurve *curve)
{
    if (curve->knots < 2) {
        return 0;
    }
    PdKnot first = curve->knot[0];
    PdKnot second = curve->knot[1];
    double sample_s = (second.time_s - first.time_s) / (second.batch - first.batch);
    return CLAMP(first.time_s - first.batch * sample_s, 0, first.time_s);
}

/* Another GPU changes what the samples take, but not what the host does. */
static PdPassCurve scaled_curve(const PdPassCurve *curve, double speedup, double memory_share)
{
    double host_s = fixed_s(curve);
    g_autoptr(PdCurve) times = pd_curve_new();
    for (int i = 0; i < curve->knots; i++) {
        double time_s = curve->knot[i].time_s;
        double kept_s = fmin(host_s, time_s);
        pd_curve_add(times, curve->knot[i].batch, kept_s + (time_s - kept_s) / speedup);
    }
    bool shrinks = memory_share < 1 && curve->max_batch < PD_MAX_BATCH;
    return pd_pass_curve_new(times, shrinks ? MAX((int)(curve->max_batch * memory_share), 1)
                                            : curve->max_batch);
}

/* Times under a shipped name are of that real device, whatever the platform makes of the name. */
static bool profile_of_times(const PdPlatform *platform, const char *type, PdProfile *profile,
                             GError **error)
{
    if (!pd_profile_shipped(type, profile, error)) {
        return false;
    }
    const PdProfile *listed = pd_profile_listed(platform, type);
    if (!profile->has_costs && listed != NULL) {
        *profile = *listed;
    }
    return true;
}

bool pd_nearest_times(const PdWorkload *workload, const PdPlatform *platform,
                      const PdProfile *profile, PdComputeModel *model, GError **error)
{
    const PdComputeModel *nearest = NULL;
    double least_distance = log(most_speed_ratio);
    double speedup = 1;
    double memory_share = 1;
    for (guint i = 0; i < workload->compute->len; i++) {
        const PdComputeModel *known = &g_array_index(workload->compute, PdComputeModel, i);
        PdProfile other;
        if (!profile_of_times(platform, known->gpu_type, &other, error)) {
            return false;
        }
        if (pd_profile_speed(&other) == 0 || pd_profile_speed(profile) == 0) {
            continue;
        }
        double ratio = pd_profile_speed(profile) / pd_profile_speed(&other);
        if (fabs(log(ratio)) < least_distance) {
            least_distance = fabs(log(ratio));
            nearest = known;
            speedup = ratio;
            bool knows_memory = profile->costs.memory_bytes > 0 && other.costs.memory_bytes > 0;
            memory_share =
                knows_memory ? profile->costs.memory_bytes / other.costs.memory_bytes : 1;
        }
    }
    *model = (PdComputeModel){0};
    if (nearest != NULL) {
        model->gpu_type = profile->gpu_type;
        model->curve = scaled_curve(&nearest->curve, speedup, memory_share);
        model->origin = PD_TIMES_ESTIMATED;
        model->basis = pd_intern("scaled from the workload's times for %s, at %.2f times its speed",
                                 nearest->gpu_type, speedup);
    }
    return true;
}
