#include "base/python.h"

#include "base/installation.h"

#include <glib.h>

char **pd_python_command(const char *module)
{
    const char *chosen = g_getenv("PADDOCK_PYTHON");
    g_autofree char *launcher = pd_shipped_path("python/launch.py");
    /* -B leaves no __pycache__ beside the user's files. */
    const char *words[] = {chosen != NULL && *chosen != '\0' ? chosen : "python3", "-B", launcher,
                           module, NULL};
    return g_strdupv((char **)words);
}
