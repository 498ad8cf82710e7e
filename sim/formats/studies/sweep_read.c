/* Reads a sweep's folder back. */
#include "base/arrays.h"
#include "formats/studies/sweep_folder.h"
#include "formats/table.h"
#include "formats/text.h"

#include <string.h>

static bool is_list_of_text(const json_t *list)
{
    bool is_text = json_array_size(list) > 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        is_text &= json_is_string(json_array_get(list, i));
    }
    return is_text;
}

static bool read_shape(json_t *shape, PdSweep *sweep)
{
    const json_t *variants = json_object_get(shape, "variants");
    const json_t *seeds = json_object_get(shape, "seeds");
    if (pd_json_get(shape, "version") != PD_SWEEP_VERSION || !is_list_of_text(variants)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const char *name = g_intern_string(json_string_value(json_array_get(variants, i)));
        g_ptr_array_add(sweep->variants, (void *)name);
    }
    const char *key = NULL;
    json_t *values = NULL;
    json_object_foreach(json_object_get(shape, "vary"), key, values)
    {
        if (!is_list_of_text(values)) {
            return false;
        }
        PdNode *labels = pd_node_set(sweep->vary, key, pd_node_new(PD_NODE_LIST));
        for (size_t i = 0; i < json_array_size(values); i++) {
            pd_node_append(labels,
                           pd_node_new_text("%s", json_string_value(json_array_get(values, i))));
        }
    }
    sweep->name = g_intern_string(pd_json_get_text(shape, "name"));
    sweep->seeds =
        (PdSeeds){(int)json_integer_value(json_array_get(seeds, 0)), (int)json_array_size(seeds)};
    json_array_extend(sweep->tuned, json_object_get(shape, "tuned"));
    double rows = (double)sweep->variants->len * pd_grid_size(sweep->vary) * sweep->seeds.count;
    return rows >= 1 && rows <= PD_MOST_RUNS;
}

/* A cell may have the apostrophe that keeps a spreadsheet from taking it for a formula. */
static bool shows(const char *cell, const char *label)
{
    return strcmp(cell, label) == 0 ||
           (*cell == '\'' && strchr("#=+-@", *label) != NULL && strcmp(cell + 1, label) == 0);
}

/* Or the spreadsheet may have written true as TRUE, 0.10 as 0,1 and 5% as 5.00%. */
static bool resembles(const char *cell, const char *label)
{
    g_autofree char *pointed = g_strdelimit(g_strdup(cell), ",", '.');
    double shown = 0;
    double meant = 0;
    bool are_numbers = pd_quantity_parse(pointed, PD_FRACTION, &shown, NULL) &&
                       pd_quantity_parse(label, PD_FRACTION, &meant, NULL);
    return are_numbers ? fabs(shown - meant) <= 1e-12 * fabs(meant)
                       : g_ascii_strcasecmp(cell, label) == 0;
}

static bool refuse_label(const PdTable *table, int row, const char *column, GError **error)
{
    return pd_refuse_at(error, pd_table_place(table, row),
                        "%s: '%s' is not among the values in sweep.json; run the sweep again",
                        column, pd_table_text(table, row, column));
}

/* The label that a cell shows, or else the only one that it resembles; or -1. */
static int find_label(const char *cell, const GPtrArray *labels)
{
    for (int i = 0; i < pd_length(labels); i++) {
        if (shows(cell, labels->pdata[i])) {
            return i;
        }
    }
    int found = -1;
    int alike = 0;
    for (int i = 0; i < pd_length(labels); i++) {
        if (resembles(cell, labels->pdata[i])) {
            found = i;
            alike++;
        }
    }
    return alike == 1 ? found : -1;
}

/* A column that tells runs apart, by the name that the table gives it. */
typedef struct {
    char *name;
    GPtrArray *labels;
} KeyColumn;

static void clear_key_column(void *data)
{
    KeyColumn *column = data;
    g_free(column->name);
    g_ptr_array_unref(column->labels);
}

static GArray *key_columns(const PdSweep *sweep)
{
    GArray *columns = pd_array_new(KeyColumn);
    g_array_set_clear_func(columns, clear_key_column);
    KeyColumn variants = {g_strdup("variant"), g_ptr_array_ref(sweep->variants)};
    g_array_append_val(columns, variants);
    for (int axis = 0; axis < pd_node_count(sweep->vary); axis++) {
        const PdNode *values = pd_node_at(sweep->vary, axis);
        KeyColumn column = {g_strdelimit(g_ascii_strdown(values->key, -1), " -", '_'),
                            g_ptr_array_new()};
        for (int i = 0; i < pd_node_count(values); i++) {
            g_ptr_array_add(column.labels, pd_node_at(values, i)->text);
        }
        g_array_append_val(columns, column);
    }
    return columns;
}

/* Which of the sweep's rows a row of the table is. */
static bool locate(const PdSweep *sweep, const GArray *keys, const PdTable *table, int row,
                   int *index, GError **error)
{
    *index = 0;
    for (guint i = 0; i < keys->len; i++) {
        const KeyColumn *column = &g_array_index(keys, KeyColumn, i);
        int found = find_label(pd_table_text(table, row, column->name), column->labels);
        if (found < 0) {
            return refuse_label(table, row, column->name, error);
        }
        *index = *index * pd_length(column->labels) + found;
    }
    double seed = 0;
    if (!pd_table_number(table, row, "seed", sweep->seeds.first, &seed, error)) {
        return false;
    }
    if (seed - sweep->seeds.first >= sweep->seeds.count || seed != floor(seed)) {
        return refuse_label(table, row, "seed", error);
    }
    *index = *index * sweep->seeds.count + (int)(seed - sweep->seeds.first);
    return true;
}

static bool read_row(const PdTable *table, int row, PdSweepRow *into, GError **error)
{
    const char *status = pd_table_text(table, row, "status");
    const char *run = pd_table_text(table, row, "run");
    bool is_ok = g_ascii_strcasecmp(status, "ok") == 0;
    into->outcome.failure = is_ok ? NULL : g_intern_string(status);
    into->outcome.diverged = g_ascii_strcasecmp(pd_table_text(table, row, "diverged"), "true") == 0;
    into->run = *run != '\0' ? g_strdup(run) : NULL;
    for (PdMeasure measure = 0; measure < PD_MEASURES; measure++) {
        const char *name = pd_measure_names[measure];
        const char *text = pd_table_text(table, row, name);
        double *value = &into->outcome.value[measure];
        bool may_lack =
            !is_ok || measure == PD_METRIC || measure == PD_REACHED || measure == PD_COST;
        bool is_true = g_ascii_strcasecmp(text, "true") == 0;
        if (*text == '\0' && may_lack) {
            *value = NAN;
        } else if (measure == PD_REACHED && (is_true || g_ascii_strcasecmp(text, "false") == 0)) {
            *value = is_true;
        } else if (!pd_table_number(table, row, name, -INFINITY, value, error)) {
            return false;
        }
    }
    return true;
}

static bool read_results(const char *path, PdSweep *sweep, GError **error)
{
    const char *columns[PD_MEASURES + 4] = {"variant", "seed", "status"};
    for (PdMeasure measure = 0; measure < PD_MEASURES; measure++) {
        columns[3 + measure] = pd_measure_names[measure];
    }
    int count = pd_sweep_row_count(sweep);
    /* A KiB a run, so that the largest study reads back. One more row shows a run that is there
     * twice. */
    PdTableLimits limits = {PD_USUAL_TABLE_MIB + count / 1024, count + 1};
    g_autoptr(PdTable) table = pd_table_read_within(path, columns, limits, error);
    if (table == NULL) {
        return false;
    }
    g_autoptr(GArray) keys = key_columns(sweep);
    g_autofree bool *seen = pd_new(bool, count);
    sweep->rows = pd_new(PdSweepRow, count);
    for (int row = 0; row < pd_table_rows(table); row++) {
        int index = 0;
        if (!locate(sweep, keys, table, row, &index, error)) {
            return false;
        }
        if (seen[index]) {
            return pd_refuse_at(error, pd_table_place(table, row),
                                "this run is here twice; remove one");
        }
        seen[index] = true;
        if (!read_row(table, row, &sweep->rows[index], error)) {
            return false;
        }
    }
    return pd_table_rows(table) == count ||
           pd_refuse_at(error, (PdPlace){path, 0},
                        "it has %d of the sweep's %d runs; run the sweep again",
                        pd_table_rows(table), count);
}

PdSweep *pd_sweep_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "sweep.json", NULL);
    g_autofree char *results = g_build_filename(folder, "results.csv", NULL);
    json_auto_t *shape = pd_json_read(path, (size_t)64 * PD_MIB, error);
    if (shape == NULL) {
        return NULL;
    }
    g_autoptr(PdSweep) sweep = pd_sweep_new(&(PdStudy){0});
    if (!read_shape(shape, sweep)) {
        pd_refuse(error, "%s describes no sweep of version %d; run the sweep again", path,
                  PD_SWEEP_VERSION);
        return NULL;
    }
    if (!g_file_test(results, G_FILE_TEST_EXISTS)) {
        pd_refuse(error, "the sweep in %s has not ended; run it again to resume it", folder);
        return NULL;
    }
    return read_results(results, sweep, error) ? g_steal_pointer(&sweep) : NULL;
}
