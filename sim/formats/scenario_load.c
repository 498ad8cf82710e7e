/* Loads a scenario's document from a name, a file or a run folder. */
#include "formats/overrides.h"
#include "formats/scenario_file.h"
#include "formats/shipped.h"

PdNode *pd_scenario_load(const char *reference, const char *const *overrides, GError **error)
{
    g_autofree char *saved = g_build_filename(reference, "scenario.yaml", NULL);
    g_autoptr(GPtrArray) shipped = pd_shipped_names(PD_SHIPPED_SCENARIO);
    bool is_run = g_file_test(saved, G_FILE_TEST_IS_REGULAR) &&
                  !g_strv_contains((const char *const *)shipped->pdata, reference);
    g_autoptr(PdNode) document =
        pd_shipped_load(is_run ? saved : reference, PD_SHIPPED_SCENARIO, error);
    if (document == NULL || !pd_scenario_inline(document, error)) {
        return NULL;
    }
    for (; overrides != NULL && *overrides != NULL; overrides++) {
        g_autofree char *path = NULL;
        PdNode *value = pd_override_parse(*overrides, &path, error);
        if (value == NULL || !pd_scenario_set(document, path, value, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&document);
}
