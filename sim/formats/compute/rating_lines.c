#include "formats/compute/rating_lines.h"

#include "formats/compute/cells.h"
#include "formats/text.h"

#include <math.h>
#include <string.h>

enum {
    MOST_MIB = 2000,
    LONGEST_LINE = 1 << 16,
    SAMPLED_LINES = 50
};

enum {
    USER,
    ITEM,
    RATING,
    COLUMNS
};

static const double largest_rating = 1e15;

typedef struct {
    const char *next; /* the text that is left */
    GString *line;
    PdPlace place;
    PdCells cells;
    char separator;
    int column[COLUMNS];
    int width; /* the cells of the header, or else of the first rating */
    bool has_header;
    int ratings;
    int doubtful_line; /* the first with a rating like 1,234 */
    bool has_decimal_comma;
    PdRatingSink *sink;
    void *context;
} Reader;

static void reader_clear(Reader *reader)
{
    g_string_free(reader->line, TRUE);
    pd_cells_clear(&reader->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* Moves to the next line that is no comment. Among ratings, "#12" starts an id. */
static bool advance(Reader *reader)
{
    while (*reader->next != '\0') {
        const char *line = reader->next;
        size_t length = strcspn(line, "\n");
        reader->next += length + (line[length] == '\n');
        reader->place.line++;
        bool is_marked = *line == '#' || *line == '%';
        if (length > 0 && !(is_marked && (reader->width == 0 || !g_ascii_isalnum(line[1])))) {
            g_string_truncate(reader->line, 0);
            g_string_append_len(reader->line, line, (gssize)MIN(length, LONGEST_LINE + 1));
            return true;
        }
    }
    return false;
}

static void rewind_to(Reader *reader, const char *next, int line)
{
    reader->next = next;
    reader->place.line = line;
}

/* NAN if it is none. A comma counts as a point. */
static double number_in(const char *cell)
{
    g_autofree char *pointed = strchr(cell, ',') ? g_strdelimit(g_strdup(cell), ",", '.') : NULL;
    const char *text = pointed != NULL ? pointed : cell;
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' ? value : NAN;
}

static bool has_number(const PdCells *cells)
{
    for (int i = 0; i < cells->count; i++) {
        if (!isnan(number_in(pd_cell(cells, i)))) {
            return true;
        }
    }
    return false;
}

static bool split(Reader *reader)
{
    return pd_cells_split(&reader->cells, reader->line->str, reader->separator);
}

/* The separator under which most of the first lines could be ratings. */
static void choose_separator(Reader *reader)
{
    const char *start = reader->next;
    int start_line = reader->place.line;
    char best = ',';
    int most = 0;
    for (const char *separator = ":\t;|, "; *separator != '\0'; separator++) {
        reader->separator = *separator;
        int votes = 0;
        for (int i = 0; i < SAMPLED_LINES && advance(reader); i++) {
            votes += split(reader) && reader->cells.count >= COLUMNS && has_number(&reader->cells);
        }
        rewind_to(reader, start, start_line);
        if (votes > most) {
            most = votes;
            best = *separator;
        }
    }
    reader->separator = best;
}

/* The first cell that matches, or -1. */
static int find_column(const PdCells *header, const char *pattern)
{
    for (int i = 0; i < header->count; i++) {
        if (g_regex_match_simple(pattern, pd_cell(header, i), G_REGEX_CASELESS, 0)) {
            return i;
        }
    }
    return -1;
}

/* Columns are taken by name if all three are known, and else in order. */
static bool read_header(Reader *reader, GError **error)
{
    static const char *const patterns[COLUMNS] = {
        "^(user|customer|reviewer|uid|row)[ _-]?(id)?$",
        "^(item|movie|product|book|isbn|asin|iid|col|column)[ _-]?(id)?$",
        "^((book|movie)[ _-]?)?(rating|score|value|stars|overall)s?$"};
    int found[COLUMNS];
    bool has_all = true;
    bool is_in_order = true;
    for (int c = 0; c < COLUMNS; c++) {
        found[c] = find_column(&reader->cells, patterns[c]);
        has_all &= found[c] >= 0;
        is_in_order &= found[c] < 0 || found[c] == c;
    }
    if (has_all) {
        memcpy(reader->column, found, sizeof found);
    }
    reader->has_header = true;
    reader->width = reader->cells.count;
    return has_all || is_in_order ||
           pd_refuse_at(error, reader->place,
                        "the header does not say which columns to take; name them user, item and "
                        "rating");
}

/* Skips a header and all above it; without one, only titles, which fill a single cell. */
static bool skip_preamble(Reader *reader, GError **error)
{
    const char *start = reader->next;
    int start_line = reader->place.line;
    bool is_title = true;
    for (int i = 0; i < SAMPLED_LINES && advance(reader) && split(reader); i++) {
        if (reader->cells.count >= COLUMNS) {
            if (has_number(&reader->cells)) {
                break;
            }
            return read_header(reader, error);
        }
        is_title &= reader->cells.count <= 1 && !g_ascii_isdigit(*reader->line->str);
        if (is_title) {
            start = reader->next;
            start_line = reader->place.line;
        }
    }
    rewind_to(reader, start, start_line);
    return true;
}

static bool read_value(Reader *reader, const char *cell, float *value, GError **error)
{
    double number = number_in(cell);
    if (!(fabs(number) <= largest_rating)) {
        return pd_refuse_at(error, reader->place, "the rating '%.40s' is %s", cell,
                            isnan(number) ? "not a number" : "beyond the limit of 1e15");
    }
    const char *comma = strchr(cell, ',');
    if (comma != NULL && (strlen(comma) != 4 || *cell == '0')) {
        reader->has_decimal_comma = true;
    } else if (comma != NULL && reader->doubtful_line == 0) {
        reader->doubtful_line = reader->place.line;
    }
    *value = (float)number;
    return true;
}

/* Hands over the rating in the line just split. */
static bool read_rating(Reader *reader, float *value, GError **error)
{
    static const char *const names[COLUMNS] = {"user", "item", "rating"};
    const char *cell[COLUMNS];
    for (int c = 0; c < COLUMNS; c++) {
        cell[c] = pd_cell(&reader->cells, reader->column[c]);
        if (*cell[c] == '\0') {
            return pd_refuse_at(error, reader->place,
                                "'%.60s' has no %s; a line needs a user, an item and a rating",
                                reader->line->str, names[c]);
        }
    }
    int count = reader->cells.count;
    reader->width = reader->width > 0 ? reader->width : count;
    if (count > reader->width || (count < reader->width && !reader->has_header)) {
        return pd_refuse_at(error, reader->place,
                            "this line has %d cells and the %s %d; is one missing, or is there a "
                            "separator inside one?",
                            count, reader->has_header ? "header" : "first", reader->width);
    }
    if (!read_value(reader, cell[RATING], value, error)) {
        return false;
    }
    reader->ratings++;
    reader->sink(cell[USER], cell[ITEM], *value, reader->context);
    return true;
}

static bool read_separated(Reader *reader, GError **error)
{
    choose_separator(reader);
    if (!skip_preamble(reader, error)) {
        return false;
    }
    while (advance(reader)) {
        if (reader->line->len > LONGEST_LINE) {
            return pd_refuse_at(error, reader->place, "this line is over the limit of %d bytes",
                                LONGEST_LINE);
        }
        if (!split(reader)) {
            return pd_refuse_at(error, reader->place,
                                "a quote is misplaced, or not closed on this line");
        }
        float value = 0;
        if (reader->cells.count > 0 && !read_rating(reader, &value, error)) {
            return false;
        }
    }
    return true;
}

static bool advance_to_cells(Reader *reader)
{
    while (advance(reader)) {
        if (split(reader) && reader->cells.count > 0) {
            return true;
        }
    }
    return false;
}

static bool cell_within(const Reader *reader, int index, guint64 most, guint64 *value)
{
    return g_ascii_string_to_unsigned(pd_cell(&reader->cells, index), 10, 1, most, value, NULL);
}

static bool read_matrix_market(Reader *reader, GError **error)
{
    g_autofree char *banner =
        g_ascii_strdown(reader->next, (gssize)MIN(strcspn(reader->next, "\n"), LONGEST_LINE));
    if (!g_regex_match_simple(
            "matrix\\s+coordinate\\s+(real|double|integer)\\s+(general|symmetric)", banner, 0, 0)) {
        return pd_refuse_at(error, (PdPlace){reader->place.file, 1},
                            "ratings need a 'matrix coordinate' that is real or integer, and "
                            "general or symmetric");
    }
    bool is_symmetric = strstr(banner, "symmetric") != NULL;
    reader->separator = ' ';
    guint64 size[COLUMNS] = {0};
    bool has_size = advance_to_cells(reader);
    for (int c = 0; c < COLUMNS; c++) {
        if (!has_size || !cell_within(reader, c, G_MAXINT64, &size[c])) {
            return pd_refuse_at(error, reader->place,
                                "the matrix's rows, columns and entries belong here");
        }
    }
    PdPlace size_place = reader->place;
    while (advance_to_cells(reader)) {
        guint64 row = 0;
        guint64 column = 0;
        float value = 0;
        if (!read_rating(reader, &value, error)) {
            return false;
        }
        if (!cell_within(reader, USER, size[USER], &row) ||
            !cell_within(reader, ITEM, size[ITEM], &column)) {
            return pd_refuse_at(error, reader->place,
                                "this entry is outside the %zu by %zu matrix; count from 1",
                                (size_t)size[USER], (size_t)size[ITEM]);
        }
        if (is_symmetric && row != column) {
            reader->sink(pd_cell(&reader->cells, ITEM), pd_cell(&reader->cells, USER), value,
                         reader->context);
        }
    }
    return (guint64)reader->ratings == size[RATING] ||
           pd_refuse_at(error, size_place, "this promises %zu entries, but the file has %d",
                        (size_t)size[RATING], reader->ratings);
}

bool pd_rating_lines_read(const char *path, PdRatingSink *sink, void *context, GError **error)
{
    static const char banner[] = "%%MatrixMarket";
    g_autofree char *text = pd_text_read(path, (size_t)MOST_MIB * PD_MIB, error);
    if (text == NULL) {
        return false;
    }
    g_auto(Reader) reader = {.next = text + strspn(text, "\n"),
                             .line = g_string_new(NULL),
                             .place = {path, 0},
                             .cells = pd_cells_new(),
                             .column = {USER, ITEM, RATING},
                             .sink = sink,
                             .context = context};
    bool is_matrix = g_ascii_strncasecmp(reader.next, banner, strlen(banner)) == 0;
    reader.place.line = (int)(reader.next - text);
    if (!(is_matrix ? read_matrix_market : read_separated)(&reader, error)) {
        return false;
    }
    if (reader.doubtful_line > 0 && !reader.has_decimal_comma) {
        return pd_refuse_at(error, (PdPlace){path, reader.doubtful_line},
                            "the comma in this rating may mark thousands; use a point for "
                            "decimals, and no other mark");
    }
    return reader.ratings > 0 ||
           pd_refuse_at(error, (PdPlace){path, 0},
                        "there are no ratings; write a user, an item and a rating on each line");
}
