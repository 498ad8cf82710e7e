#include "formats/examples_csv.h"

#include "base/arrays.h"
#include "formats/compute/ids.h"
#include "formats/table.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *label;
    const GPtrArray *features; /* their columns */
    PdIds *classes;
} Layout;

static bool add_row(const Layout *layout, const PdTable *table, int row, PdExamples *examples,
                    GError **error)
{
    float *values = examples->values + (size_t)examples->count * layout->features->len;
    for (guint i = 0; i < layout->features->len; i++) {
        double value = 0;
        if (!pd_table_number(table, row, layout->features->pdata[i], -INFINITY, &value, error)) {
            return false;
        }
        values[i] = (float)value;
    }
    const char *label = pd_table_text(table, row, layout->label);
    if (*label == '\0') {
        return pd_refuse_at(error, pd_table_place(table, row),
                            "'%s' is empty; every row needs its class", layout->label);
    }
    examples->labels[examples->count++] = pd_ids_number(layout->classes, label);
    return true;
}

/* Short rows are refused first, or a wide header would reserve memory for cells that are absent. */
static bool check_rows_are_whole(const PdTable *table, const GPtrArray *features, GError **error)
{
    for (int row = 0; table != NULL && row < pd_table_rows(table); row++) {
        for (guint i = 0; i < features->len; i++) {
            if (*pd_table_text(table, row, features->pdata[i]) == '\0') {
                return pd_refuse_at(error, pd_table_place(table, row),
                                    "'%s' is empty; every row needs all its numbers",
                                    (const char *)features->pdata[i]);
            }
        }
    }
    return true;
}

static void make_room(PdExamples *examples, int rows, guint features)
{
    *examples = (PdExamples){.features = (int)features,
                             .values = g_new(float, (size_t)rows *features),
                             .labels = pd_new(uint32_t, rows)};
}

static void standardise(PdDataset *dataset)
{
    size_t features = (size_t)dataset->train.features;
    size_t rows = (size_t)dataset->train.count;
    for (size_t feature = 0; feature < features; feature++) {
        double mean = 0;
        double variance = 0;
        for (size_t row = 0; row < rows; row++) {
            mean += dataset->train.values[row * features + feature] / (double)rows;
        }
        for (size_t row = 0; row < rows; row++) {
            variance +=
                pow(dataset->train.values[row * features + feature] - mean, 2) / (double)rows;
        }
        double scale = variance > 1e-24 * mean * mean && variance > 0 ? 1 / sqrt(variance) : 0;
        PdExamples *sets[] = {&dataset->train, &dataset->test};
        for (size_t s = 0; s < G_N_ELEMENTS(sets); s++) {
            for (size_t row = 0; row < (size_t)sets[s]->count; row++) {
                float *value = &sets[s]->values[row * features + feature];
                *value = (float)((*value - mean) * scale);
            }
        }
    }
}

/* Every named column but the label. One without a name is a spreadsheet's row numbers. */
static GPtrArray *list_features(const PdTable *table, const char *path, const char *label,
                                GError **error)
{
    g_autoptr(GPtrArray) features = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *column = pd_table_columns(table); *column != NULL; column++) {
        if (**column == '\0' || strcmp(*column, label) == 0) {
            continue;
        }
        if (!g_hash_table_add(names, (void *)*column)) {
            pd_refuse(error, "%s: two columns are named '%s'; give each its own name", path,
                      *column);
            return NULL;
        }
        g_ptr_array_add(features, (void *)*column);
    }
    if (features->len == 0) {
        pd_refuse(error, "%s: only '%s' has a name; give the header a name for each feature", path,
                  label);
        return NULL;
    }
    return g_steal_pointer(&features);
}

static PdTable *read_test_table(const char *path, const Layout *layout, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)layout->features->pdata);
    g_strv_builder_add(builder, layout->label);
    g_auto(GStrv) columns = g_strv_builder_end(builder);
    return pd_table_read(path, (const char *const *)columns, error);
}

/* Without a `test` table, every `hold_out`-th row is held out. */
static bool add_rows(const Layout *layout, const PdTable *train, const PdTable *test, int hold_out,
                     PdDataset *dataset, GError **error)
{
    int rows = pd_table_rows(train);
    make_room(&dataset->train, rows, layout->features->len);
    make_room(&dataset->test, test != NULL ? pd_table_rows(test) : rows / hold_out,
              layout->features->len);
    for (int row = 0; row < rows; row++) {
        bool is_held_out = test == NULL && (row + 1) % hold_out == 0;
        if (!add_row(layout, train, row, is_held_out ? &dataset->test : &dataset->train, error)) {
            return false;
        }
    }
    for (int row = 0; test != NULL && row < pd_table_rows(test); row++) {
        if (!add_row(layout, test, row, &dataset->test, error)) {
            return false;
        }
    }
    return true;
}

bool pd_examples_csv_read(const PdRealSpec *spec, PdDataset *dataset, GError **error)
{
    g_autofree char *label = g_strdelimit(g_ascii_strdown(spec->label, -1), " -", '_');
    g_autoptr(PdTable) train =
        pd_table_read(spec->train_path, (const char *[]){label, NULL}, error);
    g_autoptr(GPtrArray) features =
        train != NULL ? list_features(train, spec->train_path, label, error) : NULL;
    if (features == NULL) {
        return false;
    }
    g_auto(PdIds) classes = pd_ids_new();
    Layout layout = {label, features, &classes};
    g_autoptr(PdTable) test =
        spec->test_path != NULL ? read_test_table(spec->test_path, &layout, error) : NULL;
    if ((spec->test_path != NULL && test == NULL) ||
        !check_rows_are_whole(train, features, error) ||
        !check_rows_are_whole(test, features, error) ||
        !add_rows(&layout, train, test, spec->hold_out, dataset, error)) {
        return false;
    }
    dataset->classes = pd_length(classes.spellings);
    standardise(dataset);
    return true;
}
