#include "run/staging.h"

#include "formats/text.h"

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

PdStaging *pd_staging_new(const char *destination, const char *marker, bool force, GError **error)
{
    if (!check_destination(destination, marker, force, error)) {
        return NULL;
    }
    g_autoptr(PdStaging) staging = g_new(PdStaging, 1);
    char *resolved = realpath(destination, NULL);
    *staging = (PdStaging){
        NULL, resolved != NULL ? resolved : g_canonicalize_filename(destination, NULL), -1};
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

bool pd_staging_commit(PdStaging *staging, GError **error)
{
    g_autofree char *old = hidden_sibling(staging->destination, "paddock-replaced");
    pd_remove_tree(old);
    bool had_one = rename(staging->destination, old) == 0;
    if (rename(staging->path, staging->destination) != 0) {
        pd_fail(error, "cannot write %s: %s", staging->destination, g_strerror(errno));
        if (had_one) {
            rename(old, staging->destination);
        }
        return false;
    }
    pd_remove_tree(old);
    g_clear_pointer(&staging->path, g_free);
    return true;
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
