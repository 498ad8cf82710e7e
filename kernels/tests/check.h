/* A small test harness that prints TAP, so that the tests need no library on a GPU host. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "kernels/error.h"

/* For calls that should succeed. A failed CHECK prints what was last put in it. */
extern pk_error test_error;

void test_run(const char *name, void (*test)(void));
void test_fail(const char *file, int line, const char *condition);

/* Names the case that a loop has reached, for the report of a failure. */
void test_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory that lasts until the test ends. */
void *test_array(size_t count, size_t element_bytes);

/* Whether `test_error` is of this kind and has these words in it. */
bool test_error_says(pk_error_kind kind, const char *words);

/* Both return the program's exit status. */
int test_finish(void);
int test_skip(const char *reason);

#define RUN(test) test_run(#test, test)

/* Leaves the calling function, which returns nothing. */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            test_fail(__FILE__, __LINE__, #condition);                                             \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* A NaN is near nothing. */
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    CHECK(fabs((double)(actual) - (expected)) <= (tolerance))
#define CHECK_REFUSED(call, words) CHECK(!(call) && test_error_says(PK_ERROR_INPUT, words))
