/* Looks into imported platforms. */
#pragma once

#include "support/program.h"

/* Imports to p.yaml, and describes it with all its links. */
json_t *imported(const char *arguments);

/* All links from one vertex to another together, in GB/s; 0 if there is none. */
double gigabytes_between(const json_t *platform, const char *from, const char *to);

void assert_counts(const json_t *platform, int gpus, int nodes, int nics, int switches);

/* Asserts that a file matches a pattern with * and ?. */
void assert_file_matches(const char *path, const char *pattern);

/* Asserts that `text` gives the same platform when it is pasted in all the usual ways. */
void assert_survives_pasting(const char *kind, const char *text);

/* Asserts that importing `text` is refused with such a message, and writes nothing. */
void assert_refused(const char *kind, const char *text, const char *pattern);

/* Asserts that the program succeeds with that file in a pipe to its standard input. */
void assert_piped(const char *path, const char *arguments);

/* `text` with the first `old` replaced, which must be there. Interned. */
const char *edited(const char *text, const char *old, const char *new);
