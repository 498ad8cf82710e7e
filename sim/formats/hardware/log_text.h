/* What the readers of benchmark logs share: clean lines, and a tally of what they leave out. */
#pragma once

#include "formats/hardware/network_log.h"

typedef struct {
    const char *file;
    char **lines; /* without colour codes and launchers' prefixes */
    GArray *omissions;
    GArray *runs;
    guint first_run; /* of this file */
} PdLog;

/* Appends to `runs`, which stays the caller's. */
PdLog *pd_log_open(const char *path, GArray *runs, GError **error);
void pd_log_free(PdLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdLog, pd_log_free)

/* Counts a row that is left out. `reason` follows the word "row". */
void pd_log_omit(PdLog *log, int line, const char *reason);
void pd_log_add_notes(const PdLog *log, GPtrArray *notes);

/* Adds a timing to the file's run that is like `run`, or to a copy of it. */
void pd_log_add(PdLog *log, const PdNetworkRun *run, PdTiming timing);

/* The groups of a match, from the whole at 0; NULL if there is none. */
char **pd_log_match(const GRegex *pattern, const char *line);
char **pd_log_words(const char *text);

/* NAN unless the whole word is a finite number. */
double pd_log_number(const char *word);

/* Each reads the tables of its format, and passes over other lines. */
bool pd_nccl_tests_read(PdLog *log, GError **error);
bool pd_osu_read(PdLog *log, GError **error);
