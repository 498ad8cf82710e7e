#include "io/cells.h"

#include <string.h>

#define NO_BREAK_SPACE "\u00a0"

void pd_cells_clear(PdCells *cells)
{
    g_free(cells->starts);
    g_free(cells->texts);
}

void pd_cells_reset(PdCells *cells)
{
    cells->count = 0;
    cells->filled = 0;
    cells->bytes = 0;
}

/* Appends the text and a zero to `texts`, and returns where. */
static char *copy_text(PdCells *cells, const char *text, size_t length)
{
    size_t start = cells->bytes;
    cells->bytes += length + 1;
    if (cells->bytes > cells->byte_room) {
        cells->byte_room = 2 * cells->bytes;
        cells->texts = g_realloc(cells->texts, cells->byte_room);
    }
    char *copy = cells->texts + start;
    if (length > 0) { /* libcsv's empty cell may be NULL */
        memcpy(copy, text, length);
    }
    copy[length] = '\0';
    return copy;
}

static bool may_have_no_break_space(const char *text, size_t length)
{
    return length > 0 && memchr(text, NO_BREAK_SPACE[0], length) != NULL;
}

/* Returns the new end. */
static char *replace_no_break_spaces(char *start, const char *end)
{
    char *out = start;
    for (const char *in = start; in < end; in++) {
        if (in[0] == NO_BREAK_SPACE[0] && in[1] == NO_BREAK_SPACE[1]) {
            *out++ = ' ';
            in++;
        } else {
            *out++ = *in;
        }
    }
    return out;
}

static bool is_padding(char byte)
{
    return byte <= ' ' && g_ascii_isspace(byte);
}

/* Makes a cell of a part of `texts`. */
static inline void keep_cell(PdCells *cells, char *start, char *end, bool needs_replacing)
{
    if (needs_replacing) {
        end = replace_no_break_spaces(start, end);
    }
    while (start < end && is_padding(*start)) {
        start++;
    }
    while (start < end && is_padding(end[-1])) {
        end--;
    }
    *end = '\0';
    if ((size_t)cells->count == cells->cell_room) {
        cells->cell_room = 2 * cells->cell_room + 1;
        cells->starts = g_renew(size_t, cells->starts, cells->cell_room);
    }
    cells->starts[cells->count++] = (size_t)(start - cells->texts);
    if (start < end) {
        cells->filled = cells->count;
    }
}

void pd_cells_add(PdCells *cells, const char *text, size_t length)
{
    char *copy = copy_text(cells, text, length);
    keep_cell(cells, copy, copy + length, may_have_no_break_space(text, length));
}

/* How far the next separator is, or else the end of the text. On cells as short as most are,
 * strcspn is slower than a loop. */
static size_t cell_length(const char *text, char separator)
{
    if (separator == ' ') {
        size_t length = 0;
        while (text[length] != ' ' && text[length] != '\t' && text[length] != '\0') {
            length++;
        }
        return length;
    }
    const char *found = separator == ':' ? strstr(text, "::") : strchr(text, separator);
    return found != NULL ? (size_t)(found - text) : strlen(text);
}

void pd_cells_cut(PdCells *cells, const char *line, size_t length, char separator)
{
    char *copy = copy_text(cells, line, length);
    bool needs_replacing = may_have_no_break_space(line, length);
    size_t separator_length = separator == ':' ? 2 : 1;
    for (size_t start = 0; start <= length;) {
        size_t end = start + cell_length(line + start, separator);
        bool is_between_blanks = separator == ' ' && end == start;
        if (!is_between_blanks) {
            keep_cell(cells, copy + start, copy + end, needs_replacing);
        }
        start = end + separator_length;
    }
}
