#include "study/runner.h"

#include "base/arrays.h"
#include "formats/scenario_file.h"
#include "formats/studies/changes.h"
#include "run/simulate.h"
#include "run/staging.h"
#include "study/pool.h"

typedef struct {
    const PdSetup *setup;
    int seed; /* its place */
} Task;

typedef struct {
    PdRunner *runner;
    GArray *tasks;
    const Task *current; /* the task that is being started */
    PdNode *document;    /* of its set-up */
} Batch;

PdRunner *pd_runner_new(const char *folder, int parallel, double timeout_s)
{
    g_autofree char *journal = folder != NULL ? g_build_filename(folder, "journal", NULL) : NULL;
    PdRunner *runner = g_new(PdRunner, 1);
    *runner = (PdRunner){.folder = g_strdup(folder),
                         .journal = pd_journal_new(journal),
                         .fingerprinter = pd_fingerprinter_new(),
                         .warnings = g_ptr_array_new(),
                         .parallel = parallel,
                         .timeout_s = timeout_s,
                         .shares = 1};
    return runner;
}

void pd_runner_free(PdRunner *runner)
{
    pd_journal_free(runner->journal);
    pd_fingerprinter_free(runner->fingerprinter);
    g_ptr_array_unref(runner->warnings);
    g_free(runner->folder);
    g_free(runner);
}

static bool set_text(PdNode *document, const char *path, const char *text, GError **error)
{
    return pd_node_set_path(document, path, pd_node_new_text("%s", text), error);
}

static PdNode *make_document(const PdSetup *setup, GError **error)
{
    g_autoptr(PdChanges) changes = pd_changes_new();
    pd_changes_add_map(changes, setup->shared, NULL);
    pd_changes_add_map(changes, setup->changes, setup->at[1].grid);
    for (size_t i = 0; i < G_N_ELEMENTS(setup->at); i++) {
        pd_changes_add_point(changes, setup->at[i].grid, setup->at[i].point);
    }
    g_autoptr(PdNode) document = pd_node_copy(setup->scenario);
    bool is_sound = pd_changes_apply(changes, document, error);
    if (is_sound && setup->keep != PD_KEEP_NONE) {
        g_auto(GStrv) details = g_strsplit(PD_KEEP_NAMES, "|", -1);
        is_sound = set_text(document, "traces.detail", details[setup->keep], error);
    }
    return is_sound && set_text(document, "seed", "1", error) ? g_steal_pointer(&document) : NULL;
}

bool pd_runner_check(PdRunner *runner, PdSetup *setup, GError **error)
{
    g_autoptr(PdNode) document = make_document(setup, error);
    g_autoptr(PdScenario) scenario = document != NULL ? pd_scenario_read(document, error) : NULL;
    if (scenario == NULL) {
        return false;
    }
    for (guint i = 0; i < scenario->warnings->len; i++) {
        void *warning = (void *)g_intern_string(scenario->warnings->pdata[i]);
        if (!g_ptr_array_find(runner->warnings, warning, NULL)) {
            g_ptr_array_add(runner->warnings, warning);
        }
    }
    setup->fingerprint = pd_fingerprint(runner->fingerprinter, document, scenario);
    return true;
}

PdText pd_run_id(const PdSetup *setup, int seed)
{
    PdText id;
    g_snprintf(id.text, sizeof id.text, "%s-%d", setup->fingerprint.text,
               setup->seeds.first + seed);
    return id;
}

char *pd_run_folder(const PdSetup *setup, int seed)
{
    return g_build_filename("runs", pd_run_id(setup, seed).text, NULL);
}

PdOutcome pd_runner_outcome(const PdRunner *runner, const PdSetup *setup, int seed,
                            const PdNode *prices)
{
    json_auto_t *measures = pd_journal_get(runner->journal, pd_run_id(setup, seed).text);
    measures = measures != NULL ? measures : pd_measures_of_failure("not run");
    return pd_measures_outcome(measures, prices);
}

static char *kept_folder(const PdRunner *runner, const Task *task)
{
    g_autofree char *relative = pd_run_folder(task->setup, task->seed);
    return g_build_filename(runner->folder, relative, NULL);
}

static bool is_done(const PdRunner *runner, const Task *task)
{
    if (!pd_journal_has(runner->journal, pd_run_id(task->setup, task->seed).text)) {
        return false;
    }
    if (task->setup->keep == PD_KEEP_NONE) {
        return true;
    }
    g_autofree char *folder = kept_folder(runner, task);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           pd_runner_outcome(runner, task->setup, task->seed, NULL).failure != NULL;
}

/* Runs are dealt out whether done or not, so that all processes agree on whose each is. */
static GArray *missing_tasks(const PdRunner *runner, const GArray *setups)
{
    GArray *tasks = pd_array_new(Task);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < setups->len; i++) {
        const PdSetup *setup = &g_array_index(setups, PdSetup, i);
        for (Task task = {setup, 0}; task.seed < setup->seeds.count; task.seed++) {
            int turn = (int)g_hash_table_size(seen) % runner->shares;
            if (g_hash_table_add(seen, g_strdup(pd_run_id(setup, task.seed).text)) &&
                turn == runner->share && !is_done(runner, &task)) {
                g_array_append_val(tasks, task);
            }
        }
    }
    return tasks;
}

int pd_runner_missing(const PdRunner *runner, const GArray *setups)
{
    g_autoptr(GArray) tasks = missing_tasks(runner, setups);
    return pd_length(tasks);
}

static json_t *work(void *data, PdPulse *pulse, GError **error)
{
    const Batch *batch = data;
    const Task *task = batch->current;
    pd_node_set(batch->document, "seed",
                pd_node_new_text("%d", task->setup->seeds.first + task->seed));
    g_autoptr(PdScenario) scenario = pd_scenario_read(batch->document, error);
    if (scenario == NULL) {
        return NULL;
    }
    PdSimulation simulation = {scenario, batch->document, NULL};
    g_autoptr(PdStaging) staging = NULL;
    if (task->setup->keep != PD_KEEP_NONE) {
        g_autofree char *folder = kept_folder(batch->runner, task);
        if ((staging = pd_staging_new(folder, &pd_run_kind, true, error)) == NULL) {
            return NULL;
        }
        simulation.folder = staging->path;
    }
    json_auto_t *summary = pd_simulation_work(&simulation, pulse, error);
    return summary != NULL && (staging == NULL || pd_staging_commit(staging, error))
               ? pd_measures_of_summary(summary)
               : NULL;
}

static PdChild *start(void *data, int index, GError **error)
{
    Batch *batch = data;
    const Task *task = &g_array_index(batch->tasks, Task, index);
    if (batch->current == NULL || batch->current->setup != task->setup) {
        pd_node_free(batch->document);
        batch->document = make_document(task->setup, error);
    }
    batch->current = task;
    return batch->document != NULL ? pd_child_start(work, batch, error) : NULL;
}

static bool end(void *data, int index, const json_t *result, const GError *failure, GError **error)
{
    Batch *batch = data;
    const Task *task = &g_array_index(batch->tasks, Task, index);
    json_auto_t *failed = failure != NULL ? pd_measures_of_failure(failure->message) : NULL;
    batch->runner->ran++;
    return pd_journal_add(batch->runner->journal, pd_run_id(task->setup, task->seed).text,
                          failed != NULL ? failed : result, error);
}

bool pd_runner_run(PdRunner *runner, const GArray *setups, const char *label, GError **error)
{
    g_autoptr(GArray) tasks = missing_tasks(runner, setups);
    Batch batch = {runner, tasks, NULL, NULL};
    PdPool pool = {
        pd_length(tasks), runner->parallel, runner->timeout_s, label, start, end, &batch};
    bool is_whole = pd_pool_run(&pool, error);
    pd_node_free(batch.document);
    return is_whole;
}
