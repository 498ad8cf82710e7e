#include "formats/hardware/log_text.h"

#include "base/arrays.h"
#include "formats/listing.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_LINE = 1000 /* what lies beyond is no part of a table */
};

typedef struct {
    const char *reason;
    int first_line, rows;
} Omission;

/* Colour codes; then the prefixes of mpirun and torchrun, of srun and pdsh, and of log viewers. */
static const char clutter[] = "\\x1b\\[[0-9;?]*[A-Za-z]";
static const char prefixes[] =
    "^(\\s*(\\[[^\\]]*\\](<std(out|err)>)?:?|[\\w.-]+:(?=[\\s#])|\\d{4}-\\d\\d-\\d\\dT\\S+|>))+";

PdLog *pd_log_open(const char *path, GArray *runs, GError **error)
{
    g_autofree char *text = pd_listing_read(path, error);
    if (text == NULL) {
        return NULL;
    }
    g_autoptr(GRegex) colour = g_regex_new(clutter, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) prefix = g_regex_new(prefixes, G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(colour, text, -1, 0, "", 0, NULL);
    g_autoptr(GString) spaced = g_string_new(plain);
    for (char *at = spaced->str; (at = strstr(at, "\u00a0")) != NULL;) {
        at[0] = at[1] = ' ';
    }
    PdLog *log = g_new(PdLog, 1);
    *log = (PdLog){g_intern_string(path), g_strsplit_set(spaced->str, "\n", -1),
                   pd_array_new(Omission), runs, runs->len};
    for (char **line = log->lines; *line != NULL; line++) {
        g_autofree char *whole = *line;
        whole[strnlen(whole, LONGEST_LINE)] = '\0';
        *line = g_regex_replace_literal(prefix, whole, -1, 0, "", 0, NULL);
    }
    return log;
}

void pd_log_free(PdLog *log)
{
    g_strfreev(log->lines);
    g_array_unref(log->omissions);
    g_free(log);
}

void pd_log_omit(PdLog *log, int line, const char *reason)
{
    for (guint i = 0; i < log->omissions->len; i++) {
        Omission *omission = &g_array_index(log->omissions, Omission, i);
        if (strcmp(omission->reason, reason) == 0) {
            omission->rows++;
            return;
        }
    }
    g_array_append_val(log->omissions, ((Omission){g_intern_string(reason), line, 1}));
}

void pd_log_add_notes(const PdLog *log, GPtrArray *notes)
{
    for (guint i = 0; i < log->omissions->len; i++) {
        const Omission *omission = &g_array_index(log->omissions, Omission, i);
        g_ptr_array_add(notes, g_strdup_printf("%s:%d: left out %d row%s %s", log->file,
                                               omission->first_line, omission->rows,
                                               omission->rows > 1 ? "s" : "", omission->reason));
    }
}

static bool are_alike(const PdNetworkRun *a, const PdNetworkRun *b)
{
    return a->kind == b->kind && a->nodes == b->nodes && a->gpus == b->gpus &&
           MAX(a->fewest_ranks, b->fewest_ranks) <= MIN(a->most_ranks, b->most_ranks);
}

void pd_log_add(PdLog *log, const PdNetworkRun *run, PdTiming timing)
{
    guint index = log->runs->len;
    while (index > log->first_run &&
           !are_alike(&g_array_index(log->runs, PdNetworkRun, index - 1), run)) {
        index--;
    }
    if (index == log->first_run) {
        index = g_array_append_vals(log->runs, run, 1)->len;
        g_array_index(log->runs, PdNetworkRun, index - 1).timings = pd_array_new(PdTiming);
    }
    PdNetworkRun *kept = &g_array_index(log->runs, PdNetworkRun, index - 1);
    kept->fewest_ranks = MAX(kept->fewest_ranks, run->fewest_ranks);
    kept->most_ranks = MIN(kept->most_ranks, run->most_ranks);
    g_array_append_val(kept->timings, timing);
}

char **pd_log_match(const GRegex *pattern, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, line, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

char **pd_log_words(const char *text)
{
    char **words = g_strsplit_set(text, " \t", -1);
    char **kept = words;
    for (char **word = words; *word != NULL; word++) {
        if (**word == '\0') {
            g_free(*word);
        } else {
            *kept++ = *word;
        }
    }
    *kept = NULL;
    return words;
}

double pd_log_number(const char *word)
{
    char *end = NULL;
    double value = g_ascii_strtod(word, &end);
    return end != word && *end == '\0' && isfinite(value) ? value : NAN;
}
