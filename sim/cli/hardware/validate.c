#include "cli/command.h"

#include "formats/text.h"
#include "run/child.h"
#include "study/validation/validation.h"

static bool write_model(const PdArguments *arguments, const json_t *part, GError **error)
{
    if (json_is_false(json_object_get(part, "shipped"))) {
        return true;
    }
    bool is_platform = json_object_get(part, "platform") != NULL;
    g_autofree char *path = g_strdup_printf("%s/%s/%s.yaml", pd_flag_text(arguments, "models"),
                                            is_platform ? "platforms" : "traces/workloads",
                                            pd_json_get_text(part, "name"));
    g_autofree char *text =
        g_strconcat("# Made by `paddock validate`, for the allreduce policy `nccl`. Errors: "
                    "docs/validation.md.\n",
                    pd_json_get_text(part, is_platform ? "platform" : "workload"), NULL);
    return pd_output_check(path, pd_flag_is_set(arguments, "force"), error) &&
           pd_text_write(path, text, error);
}

static bool write_models(const PdArguments *arguments, const json_t *result, GError **error)
{
    const json_t *networks = json_object_get(result, "networks");
    for (size_t i = 0; i < json_array_size(networks); i++) {
        if (!write_model(arguments, json_array_get(networks, i), error)) {
            return false;
        }
    }
    return write_model(arguments, json_object_get(result, "resnet"), error) &&
           write_model(arguments, json_object_get(result, "pollux"), error);
}

static bool check_targets(const json_t *targets, GError **error)
{
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        if (!json_is_true(json_object_get(target, "met"))) {
            return pd_fail(error, "%s: the error is %.1f%%, above the target of %.0f%%",
                           pd_json_get_text(target, "name"), 100 * pd_json_get(target, "error"),
                           100 * pd_json_get(target, "limit"));
        }
    }
    return true;
}

static bool run(const PdArguments *arguments, GError **error)
{
    const char *out = pd_flag_text(arguments, "out");
    if (out != NULL && !pd_output_check(out, pd_flag_is_set(arguments, "force"), error)) {
        return false;
    }
    json_auto_t *result =
        pd_child_call(pd_validation_work, (void *)pd_operands(arguments)[0], "validate", error);
    if (result == NULL ||
        (pd_flag_is_set(arguments, "models") && !write_models(arguments, result, error))) {
        return false;
    }
    g_autofree char *page = pd_validation_page(result);
    bool as_json = pd_flag_is_set(arguments, "json");
    if ((out != NULL || !as_json) && !pd_command_output(arguments, page, error)) {
        return false;
    }
    if (as_json) {
        pd_print_json(result);
    }
    return check_targets(json_object_get(result, "targets"), error);
}

const PdCommand pd_validate_command = {
    "validate",
    "DATA",
    1,
    1,
    "Refit the shipped platforms to a folder of measurements, and report the errors",
    "validate data --out docs/validation.md --force",
    (const PdFlag[]){{"out", 0, "FILE", "Write the page there instead of printing it"},
                     {"models", 0, "DIR", "Write the fitted platforms and workload into that tree"},
                     PD_FLAG_FORCE,
                     PD_FLAG_JSON,
                     {0}},
    run,
};
