#include "formats/studies/journal.h"

#include "formats/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    VERSION = 1
};

static const char compact_name[] = "all.jsonl";

struct PdJournal {
    char *folder;
    GTree *lines; /* by id; text takes a fifth of the memory of parsed JSON */
    int own;      /* this process's file, or -1 */
};

static int compare_ids(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

PdJournal *pd_journal_new(const char *folder)
{
    PdJournal *journal = g_new(PdJournal, 1);
    *journal =
        (PdJournal){g_strdup(folder), g_tree_new_full(compare_ids, NULL, g_free, g_free), -1};
    return journal;
}

void pd_journal_free(PdJournal *journal)
{
    if (journal->own >= 0) {
        close(journal->own);
    }
    g_tree_unref(journal->lines);
    g_free(journal->folder);
    g_free(journal);
}

static bool read_file(PdJournal *journal, const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return pd_fail(error, "cannot read %s: %s", path, g_strerror(errno));
    }
    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        json_auto_t *entry = json_loads(line, 0, NULL);
        if (pd_json_get(entry, "version") == VERSION &&
            json_is_object(json_object_get(entry, "measures"))) {
            g_tree_insert(journal->lines, g_strdup(pd_json_get_text(entry, "id")),
                          g_strdup(g_strchomp(line)));
        }
    }
    fclose(file);
    return true;
}

bool pd_journal_read(PdJournal *journal, GError **error)
{
    g_autoptr(GPtrArray) names = pd_folder_list(journal->folder, ".jsonl");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(journal->folder, names->pdata[i], NULL);
        if (!read_file(journal, path, error)) {
            return false;
        }
    }
    return true;
}

bool pd_journal_has(const PdJournal *journal, const char *id)
{
    return g_tree_lookup(journal->lines, id) != NULL;
}

json_t *pd_journal_get(const PdJournal *journal, const char *id)
{
    const char *line = g_tree_lookup(journal->lines, id);
    json_auto_t *entry = line != NULL ? json_loads(line, 0, NULL) : NULL;
    return json_incref(json_object_get(entry, "measures"));
}

static bool complain(const PdJournal *journal, GError **error)
{
    return pd_fail(error, "cannot write in %s: %s", journal->folder, g_strerror(errno));
}

bool pd_journal_add(PdJournal *journal, const char *id, const json_t *measures, GError **error)
{
    json_auto_t *entry =
        json_pack("{si ss sO}", "version", VERSION, "id", id, "measures", measures);
    g_autofree char *line = json_dumps(entry, JSON_COMPACT);
    g_tree_insert(journal->lines, g_strdup(id), g_strdup(line));
    if (journal->folder == NULL) {
        return true;
    }
    if (journal->own < 0) {
        g_autofree char *path = g_build_filename(journal->folder, "part-XXXXXX.jsonl", NULL);
        g_mkdir_with_parents(journal->folder, 0777);
        journal->own = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
    }
    return (journal->own >= 0 && dprintf(journal->own, "%s\n", line) > 0) ||
           complain(journal, error);
}

static bool write_compact(const PdJournal *journal, GError **error)
{
    g_autofree char *draft = g_build_filename(journal->folder, "draft", NULL);
    g_autofree char *path = g_build_filename(journal->folder, compact_name, NULL);
    g_mkdir_with_parents(journal->folder, 0777);
    FILE *file = fopen(draft, "we");
    if (file == NULL) {
        return complain(journal, error);
    }
    for (GTreeNode *at = g_tree_node_first(journal->lines); at != NULL; at = g_tree_node_next(at)) {
        fprintf(file, "%s\n", (const char *)g_tree_node_value(at));
    }
    bool failed = ferror(file) != 0;
    if (fclose(file) == 0 && !failed && rename(draft, path) == 0) {
        return true;
    }
    complain(journal, error);
    unlink(draft);
    return false;
}

bool pd_journal_compact(PdJournal *journal, PdJournalFilter keep, void *data, GError **error)
{
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    for (GTreeNode *at = g_tree_node_first(journal->lines); at != NULL; at = g_tree_node_next(at)) {
        json_auto_t *measures = pd_journal_get(journal, g_tree_node_key(at));
        if (!keep(g_tree_node_key(at), measures, data)) {
            g_ptr_array_add(unwanted, g_tree_node_key(at));
        }
    }
    for (guint i = 0; i < unwanted->len; i++) {
        g_tree_remove(journal->lines, unwanted->pdata[i]);
    }
    if (!write_compact(journal, error)) {
        return false;
    }
    if (journal->own >= 0) {
        close(journal->own);
        journal->own = -1;
    }
    g_autoptr(GPtrArray) names = pd_folder_list(journal->folder, ".jsonl");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(journal->folder, names->pdata[i], NULL);
        if (strcmp(names->pdata[i], compact_name) != 0) {
            unlink(path);
        }
    }
    return true;
}
