/* osu_latency, osu_multi_lat, osu_bw and osu_mbw_mr: a title, then rows of a size and a figure. */
#include "formats/hardware/log_text.h"

#include "cluster/topology.h"

#include <math.h>

typedef struct {
    PdNetworkRun run;
    bool is_open, is_wanted;
} Table;

static Table open_table(const char *test, PdPlace place)
{
    bool is_latency = g_regex_match_simple("^(Multi )?Latency$", test, G_REGEX_CASELESS, 0);
    bool is_bandwidth = g_regex_match_simple("^(Bandwidth|Multiple Bandwidth / Message Rate)$",
                                             test, G_REGEX_CASELESS, 0);
    PdNetworkRun run = {.kind = is_latency ? PD_RUN_LATENCY : PD_RUN_BANDWIDTH,
                        .place = place,
                        .nodes = 2,
                        .gpus = 1};
    return (Table){run, true, is_latency || is_bandwidth};
}

static void read_row(PdLog *log, const Table *table, int line, char **words)
{
    double bytes = pd_log_number(words[0]);
    double figure = words[1] != NULL ? pd_log_number(words[1]) : NAN;
    if (!table->is_wanted) {
        pd_log_omit(log, line, "of an OSU test that is not one-way between pairs");
    } else if (bytes == 0) {
        pd_log_omit(log, line, "of 0 bytes");
    } else if (!(figure > 0 && figure < 1e12 && bytes <= 1e15)) {
        pd_log_omit(log, line, "cut short or garbled");
    } else {
        /* OSU's MB are 10^6 bytes, and its bandwidth is the sum over the pairs. */
        double time_s = table->run.kind == PD_RUN_LATENCY
                            ? figure * 1e-6
                            : bytes * table->run.gpus / (figure * 1e6);
        pd_log_add(log, &table->run, (PdTiming){bytes, time_s});
    }
}

bool pd_osu_read(PdLog *log, GError **error)
{
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
    g_autoptr(GRegex) title = g_regex_new("#\\s*OSU\\s+\\S+\\s+(.*?)\\s+Test", flags, 0, NULL);
    g_autoptr(GRegex) pairs = g_regex_new("#\\s*\\[\\s*pairs:\\s*(\\d+)", flags, 0, NULL);
    g_autoptr(GRegex) row = g_regex_new("^\\s*\\d+(\\s+\\d[^a-z]*)?(pass)?\\s*$", flags, 0, NULL);
    Table table = {0};
    for (int index = 0; log->lines[index] != NULL; index++) {
        const char *line = log->lines[index];
        PdPlace place = {log->file, index + 1};
        g_auto(GStrv) named = pd_log_match(title, line);
        g_auto(GStrv) counted = table.is_open ? pd_log_match(pairs, line) : NULL;
        if (named != NULL) {
            g_auto(GStrv) words = pd_log_words(named[1]);
            g_autofree char *test = g_strjoinv(" ", words);
            table = open_table(test, place);
        } else if (counted != NULL) {
            double count = pd_log_number(counted[1]);
            if (!(count >= 1 && count <= PD_MAX_GPUS)) {
                return pd_refuse_at(error, place, "%s pairs are not 1 to %d", counted[1],
                                    PD_MAX_GPUS);
            }
            table.run.gpus = (int)count;
        } else if (table.is_open && g_regex_match(row, line, 0, NULL)) {
            g_auto(GStrv) words = pd_log_words(line);
            read_row(log, &table, place.line, words);
        }
    }
    return true;
}
