#include "study/workspace.h"

#include "formats/paths.h"
#include "run/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Bytes of the lock file. POSIX locks work across NFS, and children do not inherit them. */
enum {
    OWNER_BYTE,
    SHARERS_BYTE
};

static const char lock_name[] = ".paddock-lock";

void pd_workspace_close(PdWorkspaceLock lock)
{
    close(lock);
}

static PdWorkspaceLock open_lock(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, lock_name, NULL);
    int lock = g_mkdir_with_parents(folder, 0777) == 0
                   ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                   : -1;
    if (lock < 0) {
        pd_fail(error, "cannot write in the folder %s: %s", folder, g_strerror(errno));
    }
    return lock;
}

/* True also on a file system that has no locks. */
static bool take(PdWorkspaceLock lock, off_t byte, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(lock, F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

static void remove_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    pd_remove_tree(path);
}

static bool check_contents(const char *folder, const char *name, bool force, GError **error)
{
    if (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return pd_refuse(error, "%s is a file; name a new folder", folder);
    }
    g_autoptr(GPtrArray) contents = pd_folder_list(folder, "");
    g_autofree char *path = g_build_filename(folder, "sweep.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return contents->len == 0 ||
               g_strv_contains((const char *const *)contents->pdata, lock_name) ||
               pd_refuse(error, "%s holds files that are no sweep's; name a new folder", folder);
    }
    json_auto_t *shape = json_load_file(path, 0, NULL);
    const char *earlier = pd_json_get_text(shape, "name");
    return force || strcmp(earlier, name) == 0 ||
           pd_refuse(error,
                     "%s holds the sweep '%s', not '%s'; name a new folder, or add --force to "
                     "replace it",
                     folder, earlier, name);
}

static bool ended_well(const char *id, const json_t *measures, void *unused)
{
    (void)id;
    (void)unused;
    return json_object_get(measures, "failure") == NULL;
}

static bool prepare(PdRunner *runner, const PdSweep *sweep, bool force, GError **error)
{
    remove_in(runner->folder, "results.csv");
    remove_in(runner->folder, "tuning.csv");
    if (force) {
        remove_in(runner->folder, "journal");
        remove_in(runner->folder, "runs");
    }
    return pd_sweep_write(sweep, runner->folder, error) &&
           pd_journal_read(runner->journal, error) &&
           pd_journal_compact(runner->journal, ended_well, NULL, error);
}

static PdWorkspaceLock keep_if(bool is_held, PdWorkspaceLock lock)
{
    if (!is_held && lock >= 0) {
        pd_workspace_close(lock);
    }
    return is_held ? lock : -1;
}

PdWorkspaceLock pd_workspace_open(PdRunner *runner, const PdSweep *sweep, bool force,
                                  GError **error)
{
    const char *folder = runner->folder;
    PdWorkspaceLock lock =
        check_contents(folder, sweep->name, force, error) ? open_lock(folder, error) : -1;
    bool is_held = lock >= 0 &&
                   ((take(lock, OWNER_BYTE, F_WRLCK) && take(lock, SHARERS_BYTE, F_WRLCK)) ||
                    pd_refuse(error,
                              "another sweep, or its Slurm tasks, is at work in %s; wait for it, "
                              "or name a new folder",
                              folder)) &&
                   prepare(runner, sweep, force, error) && take(lock, SHARERS_BYTE, F_UNLCK);
    return keep_if(is_held, lock);
}

PdWorkspaceLock pd_workspace_join(PdRunner *runner, GError **error)
{
    g_autofree char *path = g_build_filename(runner->folder, "sweep.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        pd_refuse(error, "%s holds no sweep to work on; all nodes must share this folder",
                  runner->folder);
        return -1;
    }
    PdWorkspaceLock lock = open_lock(runner->folder, error);
    bool is_held = lock >= 0 &&
                   (take(lock, SHARERS_BYTE, F_RDLCK) ||
                    pd_fail(error, "another sweep is starting in %s", runner->folder)) &&
                   pd_journal_read(runner->journal, error);
    return keep_if(is_held, lock);
}

static void add_ids(GHashTable *ids, const GArray *setups)
{
    for (guint i = 0; i < setups->len; i++) {
        const PdSetup *setup = &g_array_index(setups, PdSetup, i);
        for (int seed = 0; seed < setup->seeds.count; seed++) {
            g_hash_table_add(ids, g_strdup(pd_run_id(setup, seed).text));
        }
    }
}

static bool is_among(const char *id, const json_t *measures, void *ids)
{
    (void)measures;
    return g_hash_table_contains(ids, id);
}

bool pd_workspace_tidy(PdRunner *runner, const GArray *trials, const GArray *cells, GError **error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_ids(ids, trials);
    add_ids(ids, cells);
    g_autofree char *runs = g_build_filename(runner->folder, "runs", NULL);
    g_autoptr(GPtrArray) names = pd_folder_list(runs, "");
    for (guint i = 0; i < names->len; i++) {
        if (!g_hash_table_contains(ids, names->pdata[i])) {
            remove_in(runs, names->pdata[i]);
        }
    }
    return pd_journal_compact(runner->journal, is_among, ids, error);
}
