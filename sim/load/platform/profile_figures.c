#include "load/platform/profile_figures.h"

#include "io/options.h"
#include "load/keys.h"
#include "load/platform/profile_parts.h"

#include <kernels/fit.h>

enum {
    KIND_UNSET = -1,
    KIND_GPU,
    KIND_CPU
};

/* A figure that the map lacks is NAN. */
typedef struct {
    int version, kind;
    bool fused_attention;
    const char *name, *source, *device, *driver, *method;
    double tflops[PK_PRECISION_COUNT];
    double bandwidth, multiprocessors, memory_bytes, launch_s, speedup;
    PdNode *kernels, *timings, *like;
} ProfileKeys;

const PdOption pd_profile_keys[] = {
    PD_KEY(ProfileKeys, version, "version", COUNT, "1", 1, PK_PROFILE_VERSION,
           "The format's version"),
    PD_KEY_TEXT(ProfileKeys, name, "name", PD_UNSET, "A name for output; by default the file's"),
    PD_KEY_TEXT(ProfileKeys, source, "source", PD_UNSET, "Where the figures come from"),
    PD_KEY_TEXT(ProfileKeys, device, "device", PD_UNSET, "The device's full name"),
    PD_KEY_TEXT(ProfileKeys, driver, "driver", PD_UNSET, "Its software"),
    PD_KEY_TEXT(ProfileKeys, method, "method", PD_UNSET, "How it was timed"),
    PD_KEY_BLOCK(ProfileKeys, like, "like", PD_UNSET,
                 "A GPU type or a profile, whose figures stand where this gives none"),
    PD_KEY(ProfileKeys, speedup, "speedup", NUMBER, "1", 1e-6, 1e6, "How many times as fast"),
    PD_KEY(ProfileKeys, tflops[PK_FP32], "fp32_tflops", NUMBER, PD_UNSET, 1e-6, 1e9,
           "The peak in fp32"),
    PD_KEY(ProfileKeys, tflops[PK_FP16], "tensor_tflops", NUMBER, PD_UNSET, 1e-6, 1e9,
           "The dense peak in fp16 and bf16"),
    PD_KEY(ProfileKeys, tflops[PK_TF32], "tf32_tflops", NUMBER, PD_UNSET, 0, 1e9,
           "The dense peak in tf32; 0 for none"),
    PD_KEY(ProfileKeys, tflops[PK_FP8], "fp8_tflops", NUMBER, PD_UNSET, 0, 1e9,
           "The dense peak in fp8; 0 for none"),
    PD_KEY(ProfileKeys, bandwidth, "bandwidth", BANDWIDTH, PD_UNSET, 1, PD_HUGE,
           "The memory's peak, such as 900GB/s"),
    PD_KEY(ProfileKeys, multiprocessors, "multiprocessors", NUMBER, PD_UNSET, 1, 1e6,
           "How many tiles of a product run at once"),
    PD_KEY(ProfileKeys, memory_bytes, "memory", BYTES, PD_UNSET, 1, PD_HUGE,
           "The memory's size, such as 16GiB"),
    PD_KEY(ProfileKeys, memory_bytes, "memory_bytes", NUMBER, PD_UNSET, 1, PD_HUGE,
           "The same as a plain number"),
    PD_KEY_CHOICE(ProfileKeys, kind, "kind", PD_UNSET, "gpu|cpu",
                  "A `gpu` has tiles and launches; the default for a profile with a peak"),
    PD_KEY(ProfileKeys, launch_s, "launch", TIME, PD_UNSET, 0, 1,
           "The host's time to launch a kernel; 10 us, assumed"),
    PD_KEY_FLAG(ProfileKeys, fused_attention, "fused_attention", PD_UNSET,
                "Whether the GPU has it; if not, attention is timed as separate kernels"),
    PD_KEY_BLOCK(ProfileKeys, kernels, "kernels", PD_UNSET, "The rates of each part"),
    PD_KEY_BLOCK(ProfileKeys, timings, "timings", PD_UNSET,
                 "In version 1, what they were fitted to"),
    {0},
};

static bool gives_a_peak(const ProfileKeys *keys)
{
    bool gives = !isnan(keys->bandwidth) || !isnan(keys->multiprocessors);
    for (pk_precision precision = 0; precision < PK_PRECISION_COUNT; precision++) {
        gives = gives || !isnan(keys->tflops[precision]);
    }
    return gives;
}

static pk_peaks changed_peaks(pk_peaks peaks, const ProfileKeys *keys)
{
    /* The tensor cores' other precisions follow the 16-bit one, unless they are given too. */
    if (!isnan(keys->tflops[PK_FP16]) && peaks.flops_per_s[PK_FP16] > 0) {
        double ratio = 1e12 * keys->tflops[PK_FP16] / peaks.flops_per_s[PK_FP16];
        peaks.flops_per_s[PK_TF32] *= ratio;
        peaks.flops_per_s[PK_FP8] *= ratio;
    }
    for (pk_precision precision = 0; precision < PK_PRECISION_COUNT; precision++) {
        if (!isnan(keys->tflops[precision])) {
            peaks.flops_per_s[precision] = 1e12 * keys->tflops[precision];
        }
    }
    if (!isnan(keys->bandwidth)) {
        peaks.memory_bytes_per_s = keys->bandwidth;
    }
    if (!isnan(keys->multiprocessors)) {
        peaks.multiprocessors = round(keys->multiprocessors);
    }
    return peaks;
}

/* A new peak scales the parts by its ratio to the old one. Where there was no old one, it only
 * says what the device's peak is. */
static void apply_peaks(const ProfileKeys *keys, PdProfile *profile)
{
    pk_cost_model *costs = &profile->costs;
    bool is_other_device = keys->device != NULL && profile->device != NULL &&
                           keys->device != profile->device; /* both are interned */
    bool had_peaks = costs->peaks.flops_per_s[PK_FP32] > 0 || costs->peaks.memory_bytes_per_s > 0;
    pk_peaks peaks = changed_peaks(costs->peaks, keys);
    if (is_other_device || (had_peaks && gives_a_peak(keys))) {
        pd_profile_rescale(profile, peaks);
    }
    costs->peaks = peaks;
}

static void apply_kind(const ProfileKeys *keys, pk_cost_model *costs)
{
    bool seems_a_gpu = gives_a_peak(keys);
    if (!costs->is_gpu && (keys->kind == KIND_GPU || (keys->kind == KIND_UNSET && seems_a_gpu))) {
        pk_cost_set_gpu(costs);
    }
    costs->is_gpu = costs->is_gpu && keys->kind != KIND_CPU;
    costs->lacks_fused_attention = !keys->fused_attention;
    if (costs->lacks_fused_attention) {
        costs->parts[PK_KERNEL_ATTENTION_FORWARD] = (pk_cost_part){0};
        costs->parts[PK_KERNEL_ATTENTION_BACKWARD] = (pk_cost_part){0};
    }
    if (!isnan(keys->launch_s)) {
        costs->launch_s = keys->launch_s;
    }
}

/* Whether a peak is given for rates whose own peak is unknown, so that there is no ratio. */
static bool has_unscalable_peak(const ProfileKeys *keys, const pk_cost_model *costs)
{
    bool has_passes = costs->parts[PK_KERNEL_ADD].origin != PK_ORIGIN_ABSENT;
    bool found = !isnan(keys->bandwidth) && has_passes && costs->peaks.memory_bytes_per_s == 0;
    for (pk_kernel kernel = 0; pk_kernel_is_product(kernel); kernel++) {
        pk_precision precision = pk_kernel_precision(kernel);
        found |= keys->tflops[precision] > 0 && costs->parts[kernel].origin != PK_ORIGIN_ABSENT &&
                 costs->peaks.flops_per_s[precision] == 0;
    }
    return found;
}

static bool check_enough(const PdNode *map, const ProfileKeys *keys, const PdProfile *profile,
                         GError **error)
{
    if (keys->like != NULL && has_unscalable_peak(keys, &profile->costs)) {
        return pd_refuse_at(error, map->place,
                            "'%s' does not state the peak that this would change; add its own to "
                            "its file, or give a 'speedup'",
                            profile->like);
    }
    if (keys->like != NULL) {
        bool changes_costs = gives_a_peak(keys) || keys->kernels != NULL || !isnan(keys->launch_s);
        return profile->has_costs || !changes_costs ||
               pd_refuse_at(error, keys->like->place,
                            "'%s' has no profile whose figures could change; give a 'speedup'",
                            profile->like);
    }
    const char *missing = NULL;
    if (isnan(keys->tflops[PK_FP32])) {
        missing = "'fp32_tflops' (the peak in fp32)";
    } else if (isnan(keys->bandwidth)) {
        missing = "'bandwidth' (the memory's peak, such as 900GB/s)";
    } else if (isnan(keys->memory_bytes)) {
        missing = "'memory' (its size, such as 16GiB)";
    }
    return keys->kernels != NULL || missing == NULL ||
           pd_refuse_at(error, map->place, "a profile without 'like' or 'kernels' needs %s",
                        missing);
}

static bool read_keys(PdNode *map, const PdProfile *profile, ProfileKeys *keys, GError **error)
{
    *keys = (ProfileKeys){.kind = KIND_UNSET,
                          .fused_attention = !profile->costs.lacks_fused_attention,
                          .tflops = {NAN, NAN, NAN, NAN, NAN},
                          .bandwidth = NAN,
                          .multiprocessors = NAN,
                          .memory_bytes = NAN,
                          .launch_s = NAN};
    return pd_options_read(map, "a profile", pd_profile_keys, keys, error);
}

static bool apply(const ProfileKeys *keys, PdProfile *profile, GError **error)
{
    pk_cost_model *costs = &profile->costs;
    double speed_before = pd_profile_speed(profile);
    apply_peaks(keys, profile);
    apply_kind(keys, costs);
    bool says_measured = keys->like == NULL && g_strcmp0(keys->source, "measured") == 0;
    if (!pd_profile_parts_read(keys->kernels, says_measured ? PK_ORIGIN_MEASURED : PK_ORIGIN_GIVEN,
                               costs, error)) {
        return false;
    }
    pk_cost_complete(costs);
    if (speed_before > 0 && pd_profile_speed(profile) > 0) {
        profile->speedup *= pd_profile_speed(profile) / speed_before;
    }
    pk_cost_speed_up(costs, keys->speedup);
    profile->speedup *= keys->speedup;
    if (!isnan(keys->memory_bytes)) {
        costs->memory_bytes = keys->memory_bytes;
    }
    if (keys->device != NULL) {
        profile->device = keys->device;
    }
    return true;
}

bool pd_profile_figures_read(PdNode *map, PdProfile *profile, GError **error)
{
    ProfileKeys keys;
    bool is_sound = read_keys(map, profile, &keys, error) &&
                    check_enough(map, &keys, profile, error) && apply(&keys, profile, error);
    pd_node_remove(map, "timings");
    return is_sound;
}

bool pd_profile_figures_change(PdNode *map, PdProfile *profile, GError **error)
{
    ProfileKeys keys;
    return read_keys(map, profile, &keys, error) && apply(&keys, profile, error);
}
