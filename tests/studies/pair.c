#include "pair.h"

void copy_file(const char *from, const char *to)
{
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_assert_true(g_file_get_contents(from, &bytes, &length, NULL));
    g_assert_true(g_file_set_contents(to, bytes, (gssize)length, NULL));
}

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
                            "stop: {steps: 20}\n");
    copy_file(built_path("tests/studies/unruly.so"), "unruly.so");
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
