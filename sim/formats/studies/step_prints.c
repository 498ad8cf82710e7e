#include "formats/studies/step_prints.h"

#include "base/quantity.h"
#include "formats/table.h"

#include <string.h>
#include <zlib.h>

enum {
    LETTERS = 3,
    MOST_STEPS = 100000
};

static const char *const columns[] = {"job",          "step",   "start_s", "end_s",
                                      "global_batch", "metric", NULL};

static PdTable *read_steps(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "steps.csv", NULL);
    return pd_table_read(path, columns, error);
}

const char *pd_step_prints_read(const char *folder, GError **error)
{
    g_autoptr(PdTable) table = read_steps(folder, error);
    if (table == NULL) {
        return NULL;
    }
    g_autoptr(GString) prints = g_string_new(NULL);
    for (int row = 0; row < MIN(pd_table_rows(table), MOST_STEPS); row++) {
        uLong sum = 0;
        for (const char *const *column = columns; *column != NULL; column++) {
            const char *cell = pd_table_text(table, row, *column);
            sum = crc32(sum, (const Bytef *)cell, (uInt)strlen(cell) + 1);
        }
        guint32 bytes = GUINT32_TO_LE((guint32)sum);
        g_autofree char *letters = g_base64_encode((const guchar *)&bytes, sizeof bytes);
        g_string_append_len(prints, letters, LETTERS);
    }
    return g_intern_string(prints->str);
}

static double number(const PdTable *table, int row, const char *column)
{
    return g_ascii_strtod(pd_table_text(table, row, column), NULL);
}

char *pd_step_prints_parting(const char *old, const char *new, const char *folder)
{
    if (strcmp(old, new) == 0) {
        return NULL;
    }
    int same = 0;
    while (old[same] == new[same]) {
        same++;
    }
    int row = same / LETTERS;
    g_autoptr(PdTable) table = read_steps(folder, NULL);
    if (table == NULL || row >= pd_table_rows(table)) {
        return g_strdup_printf("at step %d, which is no longer taken", row + 1);
    }
    g_autofree char *job = number(table, row, "job") > 0
                               ? g_strconcat(" of job ", pd_table_text(table, row, "job"), NULL)
                               : g_strdup("");
    double start_s = number(table, row, "start_s");
    return g_strdup_printf(
        "at step %s%s, which now starts at %s and takes %s with a global batch of %s",
        pd_table_text(table, row, "step"), job, pd_quantity_text(start_s, PD_SECONDS).text,
        pd_quantity_text(number(table, row, "end_s") - start_s, PD_SECONDS).text,
        pd_table_text(table, row, "global_batch"));
}
