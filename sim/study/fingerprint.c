#include "study/fingerprint.h"

#include "formats/module.h"
#include "formats/paths.h"
#include "formats/shipped.h"

#include <stdio.h>
#include <string.h>

struct PdFingerprinter {
    GHashTable *digests; /* by path */
    GPtrArray *modules;  /* the paths of the shipped ones */
    GPtrArray *common;   /* the paths that every run depends on */
};

/* The digest tells changes apart and guards no secret, so the fastest will do. */
static GChecksum *new_checksum(void)
{
    return g_checksum_new(G_CHECKSUM_MD5);
}

static void add_text(GChecksum *sum, const char *text)
{
    text = text != NULL ? text : "";
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_contents(GChecksum *sum, const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (file == NULL) {
        return;
    }
    guchar block[1 << 16];
    for (size_t got; (got = fread(block, 1, sizeof block, file)) > 0;) {
        g_checksum_update(sum, block, (gssize)got);
    }
    fclose(file);
}

/* A file, or the files that lie directly in a folder. Prices change no run. */
static void add_path(PdFingerprinter *self, GChecksum *sum, const char *path)
{
    if (!g_hash_table_contains(self->digests, path)) {
        g_autoptr(GChecksum) own = new_checksum();
        g_autoptr(GPtrArray) names = pd_folder_list(path, "");
        add_contents(own, path);
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
            if (!g_str_has_suffix(inner, "/kinds/prices.yaml")) {
                add_contents(own, inner);
            }
        }
        g_hash_table_insert(self->digests, g_strdup(path), g_strdup(g_checksum_get_string(own)));
    }
    add_text(sum, g_hash_table_lookup(self->digests, path));
}

static void add_shipped_policy(PdFingerprinter *self, GChecksum *sum, const char *name)
{
    for (guint i = 0; i < self->modules->len; i++) {
        const char *dash = strchr(pd_path_stem(self->modules->pdata[i]), '-');
        if (dash != NULL && g_ascii_strcasecmp(dash + 1, name) == 0) {
            add_path(self, sum, self->modules->pdata[i]);
        }
    }
}

/* Reading a scenario has made the paths in it absolute. */
static void add_node(PdFingerprinter *self, GChecksum *sum, const PdNode *node)
{
    guchar kind = (guchar)node->kind;
    g_checksum_update(sum, &kind, 1);
    add_text(sum, node->key);
    add_text(sum, node->text);
    if (node->text != NULL && g_path_is_absolute(node->text)) {
        add_path(self, sum, node->text);
    } else if (node->text != NULL && node->key != NULL &&
               g_ascii_strcasecmp(node->key, "policy") == 0) {
        add_shipped_policy(self, sum, node->text);
    }
    for (int i = 0; i < pd_node_count(node); i++) {
        add_node(self, sum, pd_node_at(node, i));
    }
    add_text(sum, "end");
}

PdFingerprinter *pd_fingerprinter_new(void)
{
    PdFingerprinter *self = g_new(PdFingerprinter, 1);
    *self = (PdFingerprinter){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              pd_module_list(), g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(self->common, g_strdup("/proc/self/exe"));
    g_ptr_array_add(self->common, pd_shipped_path("platforms/kinds"));
    g_ptr_array_add(self->common, pd_shipped_path("platforms/gpus"));
    return self;
}

void pd_fingerprinter_free(PdFingerprinter *self)
{
    g_hash_table_unref(self->digests);
    g_ptr_array_unref(self->modules);
    g_ptr_array_unref(self->common);
    g_free(self);
}

PdFingerprint pd_fingerprint(PdFingerprinter *self, const PdNode *document,
                             const PdScenario *scenario)
{
    g_autoptr(GChecksum) sum = new_checksum();
    for (guint i = 0; i < self->common->len; i++) {
        add_path(self, sum, self->common->pdata[i]);
    }
    add_node(self, sum, document);
    /* The document does not name the policies that are defaults. */
    for (guint i = 0; i < scenario->jobs->len; i++) {
        const PdJobSpec *job = &g_array_index(scenario->jobs, PdJobSpec, i);
        const PdPolicy *policies[] = {job->batch.policy, job->sync.policy, job->allreduce.policy};
        for (size_t kind = 0; kind < G_N_ELEMENTS(policies); kind++) {
            add_shipped_policy(self, sum, policies[kind] != NULL ? policies[kind]->name : "");
        }
    }
    PdFingerprint fingerprint;
    g_strlcpy(fingerprint.text, g_checksum_get_string(sum), sizeof fingerprint.text);
    return fingerprint;
}
