/* This only finds where items end. Jansson parses each of them, and then what is left. */
#include "formats/importers/json_stream.h"

#include "formats/bytes.h"

#include <errno.h>
#include <string.h>

#define SPACES " \t\r\n"

enum {
    MOST_PIECE_MIB = 16
};

typedef struct {
    FILE *file;
    PdPlace place;
    int depth;
    bool in_string, is_escaped;
    int mark; /* the last character; 0 inside a string; or EOF */
} Scanner;

/* Moves one character from the file to `piece`. */
static inline bool scan(Scanner *scanner, GString *piece, GError **error)
{
    int c = scanner->mark = getc_unlocked(scanner->file);
    if (c == EOF) {
        return !ferror(scanner->file) ||
               pd_refuse_at(error, scanner->place, "cannot read it: %s", g_strerror(errno));
    }
    g_string_append_c(piece, (char)c);
    scanner->place.line += c == '\n';
    if (scanner->in_string || c == '"') {
        scanner->in_string ^= c == '"' && !scanner->is_escaped;
        scanner->is_escaped = c == '\\' && !scanner->is_escaped;
        scanner->mark = 0;
    } else {
        scanner->depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    }
    return (scanner->depth <= JSON_PARSER_MAX_DEPTH &&
            piece->len <= (size_t)MOST_PIECE_MIB * PD_MIB) ||
           pd_refuse_at(error, scanner->place,
                        "the JSON is past the limit of %d levels in depth, or of %d MiB for one "
                        "item and for all outside its list",
                        JSON_PARSER_MAX_DEPTH, MOST_PIECE_MIB);
}

static json_t *parse(const char *text, size_t length, json_error_t *fault)
{
    return json_loadb(text, length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL,
                      fault);
}

static bool refuse_syntax(PdPlace place, const char *cause, GError **error)
{
    return pd_refuse_at(error, place, "this is not whole JSON: %s", cause);
}

/* `text` starts at `place`, and ends with the mark that follows the item. */
static bool visit_item(const GString *text, PdPlace place, PdJsonVisit visit, void *data,
                       GError **error)
{
    size_t start = strspn(text->str, SPACES);
    if (start + 1 == text->len) {
        return true;
    }
    for (size_t i = 0; i < start; i++) {
        place.line += text->str[i] == '\n';
    }
    json_error_t fault;
    json_auto_t *item = parse(text->str + start, text->len - start - 1, &fault);
    if (item == NULL) {
        return refuse_syntax((PdPlace){place.file, place.line + fault.line - 1}, fault.text, error);
    }
    return visit(data, item, error) || pd_locate(error, place);
}

/* From after the list's opening bracket to after its closing one. */
static bool read_items(Scanner *scanner, PdJsonVisit visit, void *data, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    PdPlace start = scanner->place;
    for (int depth = scanner->depth; scanner->depth >= depth;) {
        if (!scan(scanner, text, error)) {
            return false;
        }
        if (scanner->mark == EOF) {
            return refuse_syntax(start, "the item that follows here has no end", error);
        }
        if (scanner->depth < depth || (scanner->depth == depth && scanner->mark == ',')) {
            if (!visit_item(text, start, visit, data, error)) {
                return false;
            }
            g_string_truncate(text, 0);
            start = scanner->place;
        }
    }
    return true;
}

/* Whether the bracket that ends `text` opens the value of `key`. */
static bool follows_key(const GString *text, const char *key)
{
    g_autofree char *quoted = g_strconcat("\"", key, "\"", NULL);
    size_t end = text->len - 1;
    while (end > 0 && strchr(SPACES ":", text->str[end - 1]) != NULL) {
        end--;
    }
    return end >= strlen(quoted) && g_str_has_prefix(text->str + end - strlen(quoted), quoted);
}

json_t *pd_json_stream(const char *path, size_t limit, const char *key, PdJsonVisit visit,
                       void *data, GError **error)
{
    g_autoptr(FILE) file = pd_bytes_open(path, limit, error);
    if (file == NULL) {
        return NULL;
    }
    Scanner scanner = {.file = file, .place = {path, 1}};
    g_autoptr(GString) rest = g_string_new(NULL);
    PdPlace list = scanner.place;
    int list_lines = 0;
    while (scanner.mark != EOF) {
        if (!scan(&scanner, rest, error)) {
            return NULL;
        }
        if (scanner.mark == '[' &&
            (scanner.depth == 1 || (scanner.depth == 2 && follows_key(rest, key)))) {
            list = scanner.place;
            if (!read_items(&scanner, visit, data, error)) {
                return NULL;
            }
            list_lines += scanner.place.line - list.line;
            g_string_append_c(rest, (char)scanner.mark);
        }
    }
    json_error_t fault;
    json_t *document = parse(rest->str, rest->len, &fault);
    if (document == NULL) {
        int line = fault.line + (fault.line >= list.line ? list_lines : 0);
        refuse_syntax((PdPlace){path, line}, fault.text, error);
    }
    return document;
}
