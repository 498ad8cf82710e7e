#include "pair.h"

void write_pair(void)
{
    write_file("pair.yaml", "platform:\n"
                            "  gpus: [{name: g0, type: fast}, {name: g1, type: slow}]\n"
                            "  links: [{between: [g0, g1], bandwidth: 1GB/s, latency: 0}]\n"
                            "workload:\n"
                            "  gradient: 10MB\n"
                            "  compute:\n"
                            "    fast: {fixed: 10ms, per_sample: 1ms, max_batch: 512}\n"
                            "    slow: {fixed: 10ms, per_sample: 3ms, max_batch: 512}\n"
                            "batch: {policy: static, global: 100}\n"
                            "allreduce: ring\n"
                            "stop: {steps: 20}\n");
    copy_tree(built_path("tests/studies/unruly.so"), "unruly.so");
    allow_code();
}

void write_learner(void)
{
    g_autoptr(GString) rows = g_string_new("x,label\n");
    for (int row = 0; row < 100; row++) {
        g_string_append_printf(rows, "%d,%d\n", row % 7, row % 3);
    }
    write_file("rows.csv", "%s", rows->str);
    write_file("learner.yaml", "platform: {gpus: [{name: g0, type: any}]}\n"
                               "workload:\n"
                               "  shape: {kind: mlp, layers: [1, 8, 3]}\n"
                               "  compute: {any: {per_sample: 1ms}}\n"
                               "  learner: {kind: mlp, data: rows.csv, learning_rate: 0.01}\n"
                               "batch: {global: 10}\n"
                               "stop: {steps: 20}\n");
}

PdTable *read_results(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "results.csv", NULL);
    g_autoptr(GError) error = NULL;
    PdTable *table = pd_table_read(path, (const char *[]){"variant", "status", NULL}, &error);
    g_assert_no_error(error);
    return table;
}

double cell_number(const PdTable *table, int row, const char *column)
{
    double value = NAN;
    g_assert_true(pd_table_number(table, row, column, -INFINITY, &value, NULL));
    return value;
}
