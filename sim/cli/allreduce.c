#include "cli/command.h"

#include "base/arrays.h"
#include "formats/module.h"
#include "formats/options.h"
#include "formats/overrides.h"
#include "formats/platform_file.h"
#include "run/allreduce.h"

#include <stdio.h>
#include <string.h>

static const char usual_sizes[] = "1KiB,4KiB,16KiB,64KiB,256KiB,1MiB,4MiB,16MiB,64MiB,256MiB,1GiB";

static bool read_sizes(const char *list, GArray *sizes, GError **error)
{
    g_auto(GStrv) words = g_strsplit(*list != '\0' ? list : " ", ",", -1);
    for (char **word = words; *word != NULL; word++) {
        PdNode node = {.kind = PD_NODE_SCALAR, .text = *word};
        double bytes = 0;
        if (!pd_node_quantity(&node, "--sizes", PD_BYTES, 1, PD_HUGE, &bytes, error)) {
            return false;
        }
        bytes = round(bytes);
        g_array_append_val(sizes, bytes);
    }
    return true;
}

/* Takes the overrides that a scenario would have outside its platform into `settings`. */
static bool split_overrides(const PdArguments *arguments, PdNode *settings, GPtrArray *for_platform,
                            GError **error)
{
    for (const char *const *set = pd_flag_values(arguments, "set"); *set != NULL; set++) {
        if (!g_str_has_prefix(*set, "allreduce.") && !g_str_has_prefix(*set, "fidelity=")) {
            g_ptr_array_add(for_platform, (void *)*set);
            continue;
        }
        g_autofree char *path = NULL;
        PdNode *value = pd_override_parse(*set, &path, error);
        if (value == NULL || !pd_node_set_path(settings, path, value, error)) {
            return false;
        }
    }
    return true;
}

static void print_table(const json_t *result)
{
    printf("# %s on %s, %.0f GPUs\n", pd_json_get_text(result, "policy"),
           pd_json_get_text(result, "platform"), pd_json_get(result, "gpus"));
    printf("# %12s %14s %9s %9s %14s %8s\n", "size", "time", "algbw", "busbw", "bound", "time /");
    printf("# %12s %14s %9s %9s %14s %8s\n", "(B)", "(us)", "(GB/s)", "(GB/s)", "(us)", "bound");
    const json_t *rows = json_object_get(result, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("  %12.0f %14.2f %9.2f %9.2f %14.2f %8.2f\n", pd_json_get(row, "bytes"),
               1e6 * pd_json_get(row, "time_s"), pd_json_get(row, "algbw") / 1e9,
               pd_json_get(row, "busbw") / 1e9, 1e6 * pd_json_get(row, "bound_s"),
               pd_json_get(row, "time_s") / pd_json_get(row, "bound_s"));
    }
}

static bool run(const PdArguments *arguments, GError **error)
{
    static const PdOption fidelity_key = {
        .name = "fidelity", .type = PD_OPTION_CHOICE, .choices = "fast|exact"};
    const char *listed = pd_flag_text(arguments, "sizes");
    const char *name = pd_flag_text(arguments, "policy");
    g_autoptr(GArray) sizes = pd_array_new(double);
    g_autoptr(PdNode) settings = pd_node_new(PD_NODE_MAP);
    g_autoptr(GPtrArray) overrides = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    if (!read_sizes(listed != NULL ? listed : usual_sizes, sizes, error) ||
        !split_overrides(arguments, settings, overrides, error)) {
        return false;
    }
    g_autoptr(PdNode) document = pd_platform_document(pd_operands(arguments)[0],
                                                      (const char *const *)overrides->pdata, error);
    PdNode *fidelity = pd_node_get(settings, "fidelity");
    int exact = 0;
    PdPolicyChoice policy = {0};
    bool is_sound =
        document != NULL &&
        (fidelity == NULL || pd_option_read(fidelity, &fidelity_key, &exact, error)) &&
        pd_policy_choice_read(pd_node_get(settings, "allreduce"), PD_POLICY_ALLREDUCE,
                              name != NULL ? name : "ring", pd_node_get(document, "tuning"), NULL,
                              NULL, &policy, error);
    G_GNUC_UNUSED g_autofree void *state = policy.initial_state;
    g_autoptr(PdPlatform) platform = is_sound ? pd_platform_read(document, error) : NULL;
    if (platform == NULL) {
        return false;
    }
    if (pd_platform_graph(platform)->gpus < 2) {
        return pd_refuse(error, "'%s' has one GPU; an allreduce needs two or more", platform->name);
    }
    PdAllreduceTest test = {platform, &policy, sizes, exact == 1};
    json_auto_t *result = pd_child_call(pd_allreduce_work, &test, "allreduce", error);
    if (result != NULL) {
        pd_flag_is_set(arguments, "json") ? pd_print_json(result) : print_table(result);
    }
    return result != NULL;
}

const PdCommand pd_allreduce_command = {
    "allreduce",
    "PLATFORM",
    1,
    1,
    "Time an allreduce at several sizes, beside the lower bound",
    "allreduce mixed-16 --policy hierarchical --sizes 1MiB,1GiB\n"
    "allreduce mixed-16 --policy tree --set allreduce.pieces=8 --set fidelity=exact",
    (const PdFlag[]){
        {"policy", 0, "NAME", "An allreduce policy or a module's path; ring by default"},
        {"sizes", 0, "LIST", "Sizes with units; by default 1KiB to 1GiB"},
        PD_FLAG_SET,
        PD_FLAG_JSON,
        {0}},
    run,
};
