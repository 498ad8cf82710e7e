/* What the tests of verdicts share. */
#pragma once

#include "support/program.h"

/* Starts GTest in a scratch folder that holds the scenarios of cases/. */
void test_init_with_cases(int *argc, char ***argv);

/* A text of one row of `compare --json`. */
const char *row_text(const json_t *report, size_t row, const char *key);

/* Asserts the exit status, and that standard output matches a pattern with * and ?. */
void paddock_prints(int status, const char *pattern, const char *words);
