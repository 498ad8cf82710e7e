#include "run/staging.h"

#include "formats/output.h"
#include "formats/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void pd_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool check_destination(const char *path, const char *marker, bool force, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return !g_file_test(path, G_FILE_TEST_EXISTS) ||
               pd_refuse(error, "%s is a file; name a new folder", path);
    }
    g_autoptr(GPtrArray) contents = pd_folder_list(path, "");
    if (contents->len == 0) {
        return true;
    }
    if (!g_strv_contains((const char *const *)contents->pdata, marker)) {
        return pd_refuse(error, "%s holds files that Paddock did not make; name a new folder",
                         path);
    }
    return pd_output_check(path, force, error);
}

static char *hidden_sibling(const char *path, const char *suffix)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    return g_strdup_printf("%s/.%s.%s", parent, name, suffix);
}

PdStaging *pd_staging_new(const char *destination, const char *const *own, bool force,
                          GError **error)
{
    if (!check_destination(destination, own[0], force, error)) {
        return NULL;
    }
    g_autoptr(PdStaging) staging = g_new(PdStaging, 1);
    char *resolved = realpath(destination, NULL);
    *staging = (PdStaging){
        NULL, resolved != NULL ? resolved : g_canonicalize_filename(destination, NULL), own, -1};
    g_autofree char *path = hidden_sibling(staging->destination, "paddock-partial");
    if (g_mkdir_with_parents(path, 0777) != 0 ||
        (staging->lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0) {
        pd_fail(error, "cannot make the folder %s: %s", destination, g_strerror(errno));
        return NULL;
    }
    if (flock(staging->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        pd_refuse(error, "another run is writing %s; name a new folder", destination);
        return NULL;
    }
    g_autoptr(GPtrArray) leftovers = pd_folder_list(path, "");
    for (guint i = 0; i < leftovers->len; i++) {
        g_autofree char *leftover = g_build_filename(path, leftovers->pdata[i], NULL);
        pd_remove_tree(leftover);
    }
    staging->path = g_steal_pointer(&path);
    return g_steal_pointer(&staging);
}

/* Moves the user's files from a replaced folder into its successor, and removes the rest. If one
 * cannot be moved, the folder stays. */
static bool retire(const PdStaging *staging, const char *old, GError **error)
{
    g_autoptr(GPtrArray) names = pd_folder_list(old, "");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *from = g_build_filename(old, names->pdata[i], NULL);
        g_autofree char *to = g_build_filename(staging->destination, names->pdata[i], NULL);
        if (!g_strv_contains(staging->own, names->pdata[i]) &&
            !g_file_test(to, G_FILE_TEST_EXISTS) && rename(from, to) != 0) {
            return pd_fail(error, "cannot move %s back to %s: %s", from, to, g_strerror(errno));
        }
    }
    pd_remove_tree(old);
    return true;
}

bool pd_staging_commit(PdStaging *staging, GError **error)
{
    g_autofree char *old = hidden_sibling(staging->destination, "paddock-replaced");
    /* A process that was killed in the middle of this function leaves one behind. */
    if (g_file_test(old, G_FILE_TEST_IS_DIR) && rename(old, staging->destination) != 0 &&
        !retire(staging, old, error)) {
        return false;
    }
    bool had_one = rename(staging->destination, old) == 0;
    if (rename(staging->path, staging->destination) != 0) {
        pd_fail(error, "cannot write %s: %s", staging->destination, g_strerror(errno));
        if (had_one) {
            rename(old, staging->destination);
        }
        return false;
    }
    g_clear_pointer(&staging->path, g_free);
    return retire(staging, old, error);
}

void pd_staging_free(PdStaging *staging)
{
    if (staging == NULL) {
        return;
    }
    if (staging->path != NULL) {
        pd_remove_tree(staging->path);
    }
    if (staging->lock >= 0) {
        close(staging->lock);
    }
    g_free(staging->path);
    g_free(staging->destination);
    g_free(staging);
}
