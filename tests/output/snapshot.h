/* What a folder holds at one time, and ways to run the program under a limit. */
#pragma once

#include "studies/pair.h"

/* A table from the paths under a folder to their contents' SHA-256, or to a link's target. Unless
 * `with_hidden`, it leaves out Paddock's hidden files and folders. */
GHashTable *snapshot_of(const char *folder, bool with_hidden);

/* A path of `part` that `whole` lacks or holds otherwise; NULL if there is none. */
const char *snapshot_find_lost(GHashTable *part, GHashTable *whole);

bool snapshot_equals(GHashTable *one, GHashTable *other);

/* Asserts that a folder is as it was. */
void assert_unchanged(const char *folder, GHashTable *before);

/* Runs a line of sh, in which $PADDOCK is the program. */
Outcome shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define shell_ok(...)                                                                              \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_auto(Outcome) shell_outcome = shell(__VA_ARGS__);                                        \
        g_assert_cmpstr(shell_outcome.status == 0 ? "" : shell_outcome.err, ==, "");               \
        g_assert_cmpint(shell_outcome.status, ==, 0);                                              \
    }                                                                                              \
    G_STMT_END
