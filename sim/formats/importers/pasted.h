/* A tool's output as people paste it: with prompts, colour codes, fences and rank prefixes. */
#pragma once

#include "formats/importers/import.h"

/* The file's lines without those, and without padding; line N is at index N - 1. Where several
 * ranks printed, the first one's lines are kept. */
GStrv pd_pasted_read(PdImport *import, const char *path, GError **error);

/* Lines that belong to no part of a format. */
typedef struct {
    int count, first_line;
    const char *first;
} PdSkipped;

void pd_skipped_add(PdSkipped *skipped, int line, const char *text);
void pd_skipped_note(const PdSkipped *skipped, PdImport *import, const char *path);

/* The groups of a match, of which 0 is the whole and none is NULL; or NULL if there is no match. */
GStrv pd_match(const GRegex *regex, const char *text);

/* Compiles one of our own expressions. */
GRegex *pd_regex(const char *pattern);
