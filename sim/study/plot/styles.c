#include "study/plot/styles.h"

#include "formats/shipped.h"
#include "formats/table.h"
#include "study/plot/contents.h"

enum {
    SHARED_STYLES = 24, /* those after them are given by name only */
    ALL_STYLES = 64
};

static int named_style(const PdTable *table, const char *label)
{
    for (int row = 0; label != NULL && row < pd_table_rows(table); row++) {
        if (g_ascii_strcasecmp(pd_table_text(table, row, "name"), label) == 0) {
            return (int)(g_ascii_strtoull(pd_table_text(table, row, "style"), NULL, 10) %
                         ALL_STYLES);
        }
    }
    return 0;
}

static int first_of_label(const PdFigure *figure, int index)
{
    int first = 0;
    while (pd_series_at(figure, first)->label != pd_series_at(figure, index)->label) {
        first++;
    }
    return first;
}

int *pd_styles_choose(const PdFigure *figure, GError **error)
{
    g_autofree char *path = pd_shipped_path("plots/colours.csv");
    g_autoptr(PdTable) table = pd_table_read(path, (const char *[]){"name", "style", NULL}, error);
    if (table == NULL) {
        return NULL;
    }
    int count = pd_length(figure->series);
    int *styles = pd_new(int, count);
    int uses[ALL_STYLES] = {0};
    for (int i = 0; i < count; i++) {
        int style = named_style(table, pd_series_at(figure, i)->label);
        styles[i] = uses[style]++ == 0 || style > SHARED_STYLES ? style : 0;
    }
    for (int i = 0; i < count; i++) {
        int first = first_of_label(figure, i);
        if (styles[first] == 0 && pd_series_at(figure, i)->mark != PD_MARK_GUIDE) {
            int least_used = 1;
            for (int style = 2; style <= SHARED_STYLES; style++) {
                least_used = uses[style] < uses[least_used] ? style : least_used;
            }
            styles[first] = least_used;
            uses[least_used]++;
        }
        styles[i] = styles[first];
    }
    return styles;
}
