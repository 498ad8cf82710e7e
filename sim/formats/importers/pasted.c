#include "formats/importers/pasted.h"

#include "formats/listing.h"
#include "formats/text.h"

#include <string.h>

/* Colour codes, also where the escape character was lost or spelled out. */
#define COLOUR "\\x1b\\[[0-9;?]*[A-Za-z]|(?:\\^\\[|\\x{241b}|\\x{fffd})?\\[[0-9;]{1,12}m"
/* Open MPI and torchrun; MPICH, unless it is one of ibnetdiscover's ports; srun and pdsh; and a
 * quotation. */
#define PREFIX                                                                                     \
    "^\\s*(\\[[\\w,]+\\](?:<std(?:out|err)>)?:|\\[\\d+\\](?=\\s|$)(?!\\s*\")|"                     \
    "[\\w.-]+:(?=\\s|$)|>(?=\\s|$))"
#define PROMPT                                                                                     \
    "^(?:```|(?:\\(\\S+\\) )?(?:[\\w.-]+@[\\w.-]+[^$#%]{0,200}[$#%]|"                              \
    "\\[[\\w.-]+@[^]]{1,200}\\][$#]|(?:ba)?sh-[\\d.]+[$#]|[$>%\\x{276f}\\x{279c}])(?:\\s|$))"

GRegex *pd_regex(const char *pattern)
{
    GRegex *regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_assert(regex != NULL);
    return regex;
}

GStrv pd_match(const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match)) {
        return NULL;
    }
    int count = g_regex_get_capture_count(regex) + 1;
    GStrv groups = g_new0(char *, (gsize)count + 1);
    for (int i = 0; i < count; i++) {
        char *group = g_match_info_fetch(match, i);
        groups[i] = group != NULL ? group : g_strdup("");
    }
    return groups;
}

/* Replaces each match by a space, a line at a time since GRegex rechecks its whole subject. */
static void blank_out(GStrv lines, const char *pattern)
{
    g_autoptr(GRegex) regex = pd_regex(pattern);
    for (char **line = lines; *line != NULL; line++) {
        char *clean = g_regex_replace_literal(regex, *line, -1, 0, " ", 0, NULL);
        if (clean != NULL) {
            g_free(*line);
            *line = clean;
        }
    }
}

/* The first prefix that recurs, if most lines have one; else NULL. */
static const char *leading_prefix(GStrv lines, const GRegex *regex)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *leading = NULL;
    int lead = 0; /* of lines with a prefix over those without */
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) groups = pd_match(regex, *line);
        lead += groups != NULL ? 1 : -((*line)[strspn(*line, " \t")] != '\0');
        if (groups != NULL && leading == NULL &&
            !g_hash_table_add(seen, (void *)g_intern_string(groups[1]))) {
            leading = g_intern_string(groups[1]);
        }
    }
    return lead > 0 ? leading : NULL;
}

static void remove_prefixes(PdImport *import, const char *path, GStrv lines)
{
    g_autoptr(GRegex) regex = pd_regex(PREFIX);
    const char *kept = leading_prefix(lines, regex);
    int others = 0;
    for (char **line = lines; kept != NULL && *line != NULL; line++) {
        g_auto(GStrv) groups = pd_match(regex, *line);
        if (groups != NULL && groups[0] != NULL) {
            bool is_kept = g_strcmp0(groups[1], kept) == 0;
            memset(*line, ' ', strlen(is_kept ? groups[0] : *line));
            others += !is_kept;
        }
    }
    if (others > 0) {
        pd_import_note(import, "%s: the lines that start '%s' were read, and not %d of other ranks",
                       pd_path_stem(path), kept, others);
    }
}

GStrv pd_pasted_read(PdImport *import, const char *path, GError **error)
{
    g_autofree char *text = pd_listing_read(path, error);
    if (text == NULL) {
        return NULL;
    }
    GStrv lines = g_strsplit_set(text, "\n", -1);
    blank_out(lines, COLOUR "|\\x{a0}");
    remove_prefixes(import, path, lines);
    g_autoptr(GRegex) prompt = pd_regex(PROMPT);
    for (char **line = lines; *line != NULL; line++) {
        if (g_regex_match(prompt, g_strstrip(*line), 0, NULL)) {
            **line = '\0';
        }
    }
    return lines;
}

void pd_skipped_add(PdSkipped *skipped, int line, const char *text)
{
    if (skipped->count++ == 0) {
        g_autofree char *start = g_utf8_substring(text, 0, MIN(40, g_utf8_strlen(text, -1)));
        skipped->first_line = line;
        skipped->first = g_intern_string(g_strdelimit(start, "\t\x1b", ' '));
    }
}

void pd_skipped_note(const PdSkipped *skipped, PdImport *import, const char *path)
{
    if (skipped->count > 0) {
        pd_import_note(import, "%s: lines of other text were skipped: %d, from line %d ('%s')",
                       pd_path_stem(path), skipped->count, skipped->first_line, skipped->first);
    }
}
