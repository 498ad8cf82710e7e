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

static bool refuse_label(const PdTable *table, int row, const char *column, GError **error)
{
    return pd_refuse_at(error, pd_table_place(table, row),
                        "%s: '%s' is not among the values in sweep.json; run the sweep again",
                        column, pd_table_text(table, row, column));
}

/* Which of the sweep's rows a row of the table is. */
static bool locate(const PdSweep *sweep, const PdTable *table, int row, int *index, GError **error)
{
    int found = pd_length(sweep->variants) - 1;
    while (found >= 0 &&
           !shows(pd_table_text(table, row, "variant"), sweep->variants->pdata[found])) {
        found--;
    }
    if (found < 0) {
        return refuse_label(table, row, "variant", error);
    }
    *index = found;
    for (int axis = 0; axis < pd_node_count(sweep->vary); axis++) {
        const PdNode *labels = pd_node_at(sweep->vary, axis);
        g_autofree char *column = g_ascii_strdown(labels->key, -1);
        found = pd_node_count(labels) - 1;
        while (found >= 0 &&
               !shows(pd_table_text(table, row, column), pd_node_at(labels, found)->text)) {
            found--;
        }
        if (found < 0) {
            return refuse_label(table, row, column, error);
        }
        *index = *index * pd_node_count(labels) + found;
    }
    double seed = 0;
    if (!pd_table_number(table, row, "seed", sweep->seeds.first, &seed, error)) {
        return false;
    }
    if (seed - sweep->seeds.first >= sweep->seeds.count) {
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
    into->run = *run != '\0' ? g_strdup(run) : NULL;
    for (PdMeasure measure = 0; measure < PD_MEASURES; measure++) {
        const char *name = pd_measure_name(measure);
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
        columns[3 + measure] = pd_measure_name(measure);
    }
    g_autoptr(PdTable) table = pd_table_read(path, columns, error);
    if (table == NULL) {
        return false;
    }
    int count = pd_sweep_row_count(sweep);
    g_autofree bool *seen = pd_new(bool, count);
    sweep->rows = pd_new(PdSweepRow, count);
    for (int row = 0; row < pd_table_rows(table); row++) {
        int index = 0;
        if (!locate(sweep, table, row, &index, error)) {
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
