/* Finds the word that a user meant. */
#pragma once

/* "did you mean 'x'?" if one of the NULL-terminated `known` is close to `word`, and otherwise a
 * list of them. Free it with g_free. */
char *pd_suggest(const char *word, const char *const *known);
