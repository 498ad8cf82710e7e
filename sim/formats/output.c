#include "formats/output.h"

#include <errno.h>

bool pd_output_check(const char *path, bool force, GError **error)
{
    return force || !g_file_test(path, G_FILE_TEST_EXISTS) ||
           pd_refuse(error, "%s exists already; choose another name, or add --force to replace it",
                     path);
}

bool pd_text_write(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return pd_fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    }
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return pd_refuse(error, "%s is not a plain file; name one to write to", path);
    }
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}
