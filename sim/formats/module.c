#include "formats/module.h"

#include "base/suggest.h"
#include "formats/options.h"
#include "formats/plans/plan_file.h"
#include "formats/shipped.h"
#include "formats/text.h"

#include <gmodule.h>
#include <paddock/allreduce.h>
#include <paddock/contention.h>
#include <paddock/sync.h>
#include <string.h>

static const struct {
    const char *name, *required_hook;
    size_t required_offset;
} kinds[] = {
    [PD_POLICY_BATCH] = {"batch", "decide", offsetof(PdBatchHooks, decide)},
    [PD_POLICY_SYNC] = {"sync", "may_start", offsetof(PdSyncHooks, may_start)},
    [PD_POLICY_ALLREDUCE] = {"allreduce", "plan", offsetof(PdAllreduceHooks, plan)},
    [PD_POLICY_CONTENTION] = {"contention", "choose", offsetof(PdContentionHooks, choose)},
};

const char *pd_policy_kind_name(PdPolicyKind kind)
{
    return kinds[kind].name;
}

static bool check_option(const PdPolicy *policy, const PdOption *option, GError **error)
{
    static const size_t sizes[] = {sizeof(bool),   sizeof(int),    sizeof(double), sizeof(double),
                                   sizeof(double), sizeof(double), sizeof(double), sizeof(int),
                                   sizeof(char *), sizeof(char *)};
    g_autofree char *lower = g_ascii_strdown(option->name, -1);
    if ((size_t)option->type >= G_N_ELEMENTS(sizes) || option->help == NULL ||
        (option->type == PD_OPTION_CHOICE && option->choices == NULL) ||
        strcmp(lower, option->name) != 0) {
        return pd_refuse(error,
                         "option '%s' needs a lower-case name, a known type, help, and "
                         "choices if it is a choice",
                         option->name);
    }
    if (option->offset + sizes[option->type] > policy->state_size) {
        return pd_refuse(error, "option '%s' lies outside the policy's state; set .state_size",
                         option->name);
    }
    if (option->preset == PD_REQUIRED || *option->preset == '\0') {
        return true;
    }
    g_autoptr(PdNode) preset = pd_node_new_text("%s", option->preset);
    preset->place.file = "a default";
    max_align_t field;
    return pd_option_read(preset, option, &field, error);
}

static bool check_descriptor(const PdPolicy *policy, GError **error)
{
    if (policy->abi != PD_ABI ||
        policy->size < offsetof(PdPolicy, finish) + sizeof policy->finish) {
        return pd_refuse(error, "it was built for policy ABI %u, and this Paddock has ABI %d",
                         policy->abi, PD_ABI);
    }
    if ((size_t)policy->kind >= G_N_ELEMENTS(kinds) || policy->name == NULL ||
        policy->summary == NULL || !g_utf8_validate(policy->name, -1, NULL)) {
        return pd_refuse(error, "its descriptor needs a known kind, a name and a summary");
    }
    void *hook = NULL;
    size_t offset = kinds[policy->kind].required_offset;
    if (policy->hooks != NULL && policy->hooks_size >= offset + sizeof hook) {
        memcpy(&hook, (const char *)policy->hooks + offset, sizeof hook);
    }
    if (hook == NULL) {
        return pd_refuse(error, "a %s policy needs the hook '%s'", kinds[policy->kind].name,
                         kinds[policy->kind].required_hook);
    }
    for (const PdOption *option = policy->options; option && option->name != NULL; option++) {
        if (!check_option(policy, option, error)) {
            return false;
        }
    }
    return true;
}

const PdPolicy *pd_module_open(const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    if (!g_file_test(absolute, G_FILE_TEST_IS_REGULAR)) {
        pd_refuse(error, "there is no policy module at %s", absolute);
        return NULL;
    }
    GModule *module = g_module_open(absolute, G_MODULE_BIND_LOCAL);
    if (module == NULL) {
        pd_refuse(error, "cannot load the policy module: %s", g_module_error());
        return NULL;
    }
    void *policy = NULL;
    if (!g_module_symbol(module, "paddock_policy", &policy)) {
        pd_refuse(error, "%s is no policy module: it does not export 'paddock_policy'", path);
        return NULL;
    }
    if (!check_descriptor(policy, error)) {
        pd_locate(error, (PdPlace){path, 0});
        return NULL;
    }
    return policy;
}

GPtrArray *pd_module_list(void)
{
    g_autofree char *folder = pd_shipped_modules();
    GPtrArray *paths = pd_folder_list(folder, ".so");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = paths->pdata[i];
        paths->pdata[i] = g_build_filename(folder, name, NULL);
    }
    return paths;
}

static bool is_path(const char *reference)
{
    return strchr(reference, '/') != NULL || g_str_has_suffix(reference, ".so");
}

/* Shipped modules are named KIND-NAME.so, so only the one that is wanted is loaded. `kind` may be
 * NULL for any. */
static const PdPolicy *open_shipped(const char *name, const char *kind, GError **error)
{
    g_autoptr(GPtrArray) paths = pd_module_list();
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const char *elsewhere = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *stem = pd_path_stem(paths->pdata[i]);
        const char *dash = strchr(stem, '-');
        bool is_named = dash != NULL && g_ascii_strcasecmp(dash + 1, name) == 0;
        if (dash == NULL || (kind != NULL && !g_str_has_prefix(stem, kind))) {
            elsewhere = is_named ? stem : elsewhere;
        } else if (is_named) {
            return pd_module_open(paths->pdata[i], error);
        } else {
            g_ptr_array_add(names, (void *)(dash + 1));
        }
    }
    if (elsewhere != NULL) {
        pd_refuse(error, "'%s' is no %s policy; it belongs under '%.*s'", name, kind,
                  (int)strcspn(elsewhere, "-"), elsewhere);
        return NULL;
    }
    g_autofree char *advice = pd_suggest(name, (const char *const *)names->pdata);
    pd_refuse(error, "unknown %s%spolicy '%s'; %s", kind != NULL ? kind : "",
              kind != NULL ? " " : "", name, advice);
    return NULL;
}

const PdPolicy *pd_module_find(const char *name_or_path, GError **error)
{
    return is_path(name_or_path) ? pd_module_open(name_or_path, error)
                                 : open_shipped(name_or_path, NULL, error);
}

static const PdPolicy *open_named(PdNode *name, PdPolicyKind kind, GError **error)
{
    if (!pd_node_expect(name, PD_NODE_SCALAR, "'policy'", error)) {
        return NULL;
    }
    if (is_path(name->text)) {
        g_autofree char *relative = name->text;
        name->text = g_canonicalize_filename(relative, name->folder);
    }
    const PdPolicy *policy = is_path(name->text)
                                 ? pd_module_open(name->text, error)
                                 : open_shipped(name->text, kinds[kind].name, error);
    if (policy != NULL && policy->kind != kind) {
        pd_refuse(error, "'%s' is no %s policy; it belongs under '%s'", policy->name,
                  kinds[kind].name, kinds[policy->kind].name);
        policy = NULL;
    }
    if (policy == NULL) {
        pd_locate(error, name->place);
    }
    return policy;
}

static bool choose_shipped(const char *name, PdPolicyKind kind, PdPolicyChoice *choice,
                           GError **error)
{
    return pd_policy_choice_read(NULL, kind, name, NULL, NULL, NULL, choice, error);
}

static const PdPolicyLoader loader = {choose_shipped, pd_plan_file_read_for};

bool pd_policy_choice_read(PdNode *block, PdPolicyKind kind, const char *usual,
                           const PdNode *tuning, const PdOption *host_keys, void *host_target,
                           PdPolicyChoice *choice, GError **error)
{
    g_autoptr(PdNode) empty = pd_node_new(PD_NODE_MAP);
    block = block != NULL ? block : empty;
    if (block->kind == PD_NODE_SCALAR) {
        pd_node_wrap(block, "policy");
    }
    if (!pd_node_expect(block, PD_NODE_MAP, kinds[kind].name, error)) {
        return false;
    }
    PdNode *name = pd_node_get(block, "policy");
    for (int i = 0; name == NULL && i < pd_node_count(block); i++) {
        const PdNode *item = pd_node_at(block, i);
        g_autofree char *advice = pd_suggest(item->key, (const char *[]){"policy", NULL});
        if (item->kind != PD_NODE_NULL && g_str_has_prefix(advice, "did")) {
            return pd_refuse_at(error, item->place, "unknown key '%s'; %s", item->key, advice);
        }
    }
    name = name != NULL ? name : pd_node_set(block, "policy", pd_node_new_text("%s", usual));
    choice->place = block->place;
    choice->loader = &loader;
    choice->policy = open_named(name, kind, error);
    if (choice->policy == NULL) {
        return false;
    }
    choice->initial_state = g_malloc0(choice->policy->state_size);

    const PdNode *tuned = pd_node_get(tuning, choice->policy->name);
    if (tuned != NULL && !pd_node_expect(tuned, PD_NODE_MAP, "a policy's tuning", error)) {
        return false;
    }
    for (int i = 0; tuned != NULL && i < pd_node_count(tuned); i++) {
        if (pd_node_get(block, pd_node_at(tuned, i)->key) == NULL) {
            pd_node_set(block, pd_node_at(tuned, i)->key, pd_node_copy(pd_node_at(tuned, i)));
        }
    }
    g_autoptr(PdNode) chosen = pd_node_copy(name);
    pd_node_remove(block, "policy");
    g_autofree char *what =
        g_strdup_printf("the %s policy '%s'", kinds[kind].name, choice->policy->name);
    bool is_sound = pd_options_read_both(block, what, host_keys, host_target,
                                         choice->policy->options, choice->initial_state, error);
    g_ptr_array_insert(block->items, 0, g_steal_pointer(&chosen));
    return is_sound;
}
