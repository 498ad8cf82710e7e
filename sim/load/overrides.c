#include "load/overrides.h"

#include "io/yaml.h"

#include <string.h>

PdNode *pd_override_parse(const char *assignment, char **path, GError **error)
{
    const char *equals = strchr(assignment, '=');
    if (equals == NULL || equals[1] == '\0') {
        pd_refuse(error,
                  "--set %s: write KEY=VALUE, such as batch.policy=saddle; the value null "
                  "removes a key",
                  assignment);
        return NULL;
    }
    *path = g_strstrip(g_strndup(assignment, (gsize)(equals - assignment)));
    g_autofree char *source = g_strdup_printf("--set %s", *path);
    return pd_yaml_parse(equals + 1, source, error);
}

PdNode *pd_typed_policy_block(const char *name_or_path, const char *const *options, GError **error)
{
    g_autoptr(PdNode) block = pd_node_new(PD_NODE_MAP);
    PdNode *name = pd_node_set(block, "policy", pd_node_new_text("%s", name_or_path));
    name->is_typed = true;
    for (; *options != NULL; options++) {
        g_autofree char *path = NULL;
        PdNode *value = pd_override_parse(*options, &path, error);
        if (value == NULL || !pd_node_set_path(block, path, value, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&block);
}
