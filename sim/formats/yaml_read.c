#include "formats/yaml.h"

#include "formats/text.h"

#include <libfyaml.h>
#include <string.h>

enum {
    MOST_BYTES = 16 * PD_MIB,
    MOST_NODES = 400000,
    DEEPEST = 32,
    MOST_KEYS = 2000
};

typedef struct {
    struct fy_parser *parser;
    struct fy_diag *diagnostics;
    const char *file, *folder;
    bool has_lines;
    GHashTable *anchors; /* to nodes of their own */
    int nodes;           /* with aliases expanded */
    struct fy_event *event;
} Reader;

static PdPlace place_at(const Reader *reader, int line)
{
    return (PdPlace){reader->file, reader->has_lines ? line : 0};
}

static PdPlace event_place(const Reader *reader)
{
    const struct fy_mark *mark = fy_event_start_mark(reader->event);
    return place_at(reader, mark != NULL ? mark->line + 1 : 0);
}

static bool next_event(Reader *reader, GError **error)
{
    fy_parser_event_free(reader->parser, reader->event);
    reader->event = fy_parser_parse(reader->parser);
    if (reader->event != NULL) {
        return true;
    }
    void *position = NULL;
    const struct fy_diag_error *fault = fy_diag_errors_iterate(reader->diagnostics, &position);
    pd_refuse_at(error, place_at(reader, fault != NULL ? fault->line : 0), "this is not YAML: %s",
                 fault != NULL ? fault->msg : "it cannot be parsed");
    return false;
}

/* Counts a tree that an alias or anchor copies against the limits. */
static bool charge(Reader *reader, const PdNode *node, int depth, GError **error)
{
    reader->nodes += 1 + (node->text != NULL ? (int)strlen(node->text) / 128 : 0);
    if (reader->nodes > MOST_NODES || depth > DEEPEST) {
        return pd_refuse_at(error, event_place(reader),
                            "the file is past the limits of %d values and %d levels of nesting, "
                            "with its aliases expanded",
                            MOST_NODES, DEEPEST);
    }
    for (int i = 0; i < pd_node_count(node); i++) {
        if (!charge(reader, pd_node_at(node, i), depth + 1, error)) {
            return false;
        }
    }
    return true;
}

static PdNode *read_alias(Reader *reader, int depth, GError **error)
{
    const char *name = fy_token_get_text0(reader->event->alias.anchor);
    const PdNode *original = g_hash_table_lookup(reader->anchors, name);
    if (original == NULL) {
        pd_refuse_at(error, event_place(reader), "no anchor &%s comes before *%s", name, name);
        return NULL;
    }
    return charge(reader, original, depth, error) ? pd_node_copy(original) : NULL;
}

static PdNode *read_scalar(struct fy_token *token)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *text = token != NULL ? fy_token_get_text0(token) : "";
    bool is_plain = token == NULL || fy_token_scalar_style(token) == FYSS_PLAIN;
    return is_plain && g_strv_contains(nulls, text) ? pd_node_new(PD_NODE_NULL)
                                                    : pd_node_new_text("%s", text);
}

static PdNode *read_node(Reader *reader, int depth, GError **error);

static bool merge_into(PdNode *map, const PdNode *other, GError **error)
{
    if (!pd_node_expect(other, PD_NODE_MAP, "what '<<' merges", error)) {
        return false;
    }
    for (int i = 0; i < pd_node_count(other); i++) {
        const PdNode *item = pd_node_at(other, i);
        if (pd_node_get(map, item->key) == NULL) {
            pd_node_set(map, item->key, pd_node_copy(item));
        }
    }
    return true;
}

static bool read_pair(Reader *reader, PdNode *map, int depth, GError **error)
{
    g_autoptr(PdNode) key = read_node(reader, depth, error);
    if (key == NULL || !pd_node_expect(key, PD_NODE_SCALAR, "a key", error)) {
        return false;
    }
    const PdNode *twin = pd_node_get(map, key->text);
    if (twin != NULL) {
        return pd_refuse_at(error, key->place, "'%s' is given twice; keep one", key->text);
    }
    if (pd_node_count(map) == MOST_KEYS) {
        return pd_refuse_at(error, key->place, "a map has at most %d keys", MOST_KEYS);
    }
    PdNode *value = next_event(reader, error) ? read_node(reader, depth, error) : NULL;
    if (value != NULL) {
        value->place = key->place;
        pd_node_set(map, key->text, value);
    }
    return value != NULL;
}

static bool read_items(Reader *reader, PdNode *node, int depth, GError **error)
{
    while (next_event(reader, error)) {
        if (reader->event->type == FYET_MAPPING_END || reader->event->type == FYET_SEQUENCE_END) {
            const PdNode *merged = pd_node_get(node, "<<");
            g_autoptr(PdNode) base = merged != NULL ? pd_node_copy(merged) : NULL;
            pd_node_remove(node, "<<");
            return base == NULL || merge_into(node, base, error);
        }
        if (node->kind == PD_NODE_MAP) {
            if (!read_pair(reader, node, depth + 1, error)) {
                return false;
            }
            continue;
        }
        PdNode *item = read_node(reader, depth + 1, error);
        if (item == NULL) {
            return false;
        }
        pd_node_append(node, item);
    }
    return false;
}

static PdNode *read_node(Reader *reader, int depth, GError **error)
{
    const struct fy_event *event = reader->event;
    if (event->type == FYET_ALIAS) {
        return read_alias(reader, depth, error);
    }
    bool is_scalar = event->type == FYET_SCALAR;
    bool is_map = event->type == FYET_MAPPING_START;
    struct fy_token *mark = is_scalar ? event->scalar.anchor
                            : is_map  ? event->mapping_start.anchor
                                      : event->sequence_start.anchor;
    g_autofree char *anchor = mark != NULL ? g_strdup(fy_token_get_text0(mark)) : NULL;
    g_autoptr(PdNode) node = is_scalar ? read_scalar(event->scalar.value)
                                       : pd_node_new(is_map ? PD_NODE_MAP : PD_NODE_LIST);
    node->place = event_place(reader);
    node->folder = reader->folder;
    if (!charge(reader, node, depth, error) ||
        (!is_scalar && !read_items(reader, node, depth, error))) {
        return NULL;
    }
    if (anchor != NULL) {
        if (!charge(reader, node, depth, error)) {
            return NULL;
        }
        g_hash_table_insert(reader->anchors, g_steal_pointer(&anchor), pd_node_copy(node));
    }
    return g_steal_pointer(&node);
}

static PdNode *read_stream(Reader *reader, GError **error)
{
    g_autoptr(PdNode) root = pd_node_new(PD_NODE_NULL);
    root->place = place_at(reader, 1);
    while (next_event(reader, error)) {
        if (reader->event->type == FYET_STREAM_END) {
            return g_steal_pointer(&root);
        }
        if (reader->event->type != FYET_DOCUMENT_START) {
            continue;
        }
        g_autoptr(PdNode) document = next_event(reader, error) ? read_node(reader, 0, error) : NULL;
        if (document == NULL) {
            return NULL;
        }
        if (document->kind != PD_NODE_NULL && root->kind != PD_NODE_NULL) {
            pd_refuse_at(error, document->place, "a second document starts here; keep one a file");
            return NULL;
        }
        if (document->kind != PD_NODE_NULL) {
            pd_node_replace(root, g_steal_pointer(&document));
        }
    }
    return NULL;
}

/* libfyaml looks ahead over all open brackets before it reports the first, so their depth must be
 * refused before it starts. Brackets inside strings are too few to matter. */
static bool check_brackets(const char *text, PdPlace place, GError **error)
{
    int depth = 0;
    for (; *text != '\0' && depth <= 8 * DEEPEST; text++) {
        depth += (*text == '[' || *text == '{') - (depth > 0 && (*text == ']' || *text == '}'));
        place.line += place.line > 0 && *text == '\n';
    }
    return depth <= 8 * DEEPEST ||
           pd_refuse_at(error, place, "nesting is past the limit of %d levels", DEEPEST);
}

static PdNode *parse(const char *text, const char *file, const char *folder, bool has_lines,
                     GError **error)
{
    if (!check_brackets(text, (PdPlace){file, has_lines}, error)) {
        return NULL;
    }
    struct fy_diag_cfg quiet;
    fy_diag_cfg_default(&quiet);
    quiet.fp = NULL;
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pd_node_free);
    Reader reader = {.diagnostics = fy_diag_create(&quiet),
                     .file = g_intern_string(file),
                     .folder = g_intern_string(absolute),
                     .has_lines = has_lines,
                     .anchors = anchors};
    fy_diag_set_collect_errors(reader.diagnostics, true);
    reader.parser = fy_parser_create(&(struct fy_parse_cfg){.flags = FYPCF_QUIET | FYPCF_JSON_NONE |
                                                                     FYPCF_SLOPPY_FLOW_INDENTATION,
                                                            .diag = reader.diagnostics});
    fy_parser_set_string(reader.parser, text, strlen(text));
    PdNode *root = read_stream(&reader, error);
    fy_parser_event_free(reader.parser, reader.event);
    /* Collected errors hold tokens of the parser's. */
    fy_diag_set_collect_errors(reader.diagnostics, false);
    fy_parser_destroy(reader.parser);
    fy_diag_destroy(reader.diagnostics);
    return root;
}

PdNode *pd_yaml_read(const char *path, GError **error)
{
    g_autofree char *text = pd_text_read(path, MOST_BYTES, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return text != NULL ? parse(text, path, folder, true, error) : NULL;
}

PdNode *pd_yaml_parse(const char *text, const char *source, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL)) {
        pd_refuse(error, "%s: this is not UTF-8 text", source);
        return NULL;
    }
    return parse(text, source, ".", false, error);
}
