#include "io/totals.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_SUMMED_ROWS = 5
};

/* A sum that is shown with four digits is off by less than this share. */
static const double rounding = 1e-3;

unsigned pd_totals_word(const char *cell)
{
    /* "All" is what pandas calls its margins. */
    static const char *const words[] = {"total", "totals", "grand total", "subtotal", "sum",
                                        "all",   "mean",   "average",     "count"};
    if (!g_ascii_isalpha(*cell)) {
        return 0;
    }
    size_t length = strlen(cell);
    if (cell[length - 1] == ':') {
        length--;
    }
    for (unsigned i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strlen(words[i]) == length && g_ascii_strncasecmp(cell, words[i], length) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

void pd_column_sum_add(PdColumnSum *column, double value)
{
    column->count++;
    column->sum += value;
    column->sum_of_sizes += fabs(value);
    column->largest_size = MAX(fabs(value), column->largest_size);
}

bool pd_column_sum_equals(const PdColumnSum *column, double value)
{
    return fabs(value - column->sum) <= rounding * column->sum_of_sizes;
}

bool pd_column_sum_stands_out(const PdColumnSum *column, double value)
{
    return column->count >= FEWEST_SUMMED_ROWS && fabs(value) > 2 * column->largest_size;
}

bool pd_totals_refuse(PdPlace place, const char *cell, GError **error)
{
    return pd_refuse_at(error, place,
                        "the last row, with '%.40s', looks like a total of the others; delete it, "
                        "or move it up if it is data",
                        cell);
}
