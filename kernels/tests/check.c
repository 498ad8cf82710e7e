#include "tests/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/device.h"

enum {
    SKIPPED_STATUS = 77
};

pk_error test_error;

static pk_arena arrays = {.runtime = &pk_cpu_runtime};
static char context[128];
static int tests;
static int failures;

void test_run(const char *name, void (*test)(void))
{
    int failures_before = failures;
    context[0] = '\0';
    test_error.message[0] = '\0';
    test();
    pk_arena_clear(&arrays);
    printf("%s %d - %s\n", failures == failures_before ? "ok" : "not ok", ++tests, name);
    fflush(stdout);
}

void test_fail(const char *file, int line, const char *condition)
{
    failures++;
    printf("# %s:%d: %s\n#   case: %s\n#   last error: %s\n", file, line, condition, context,
           test_error.message);
}

void test_context(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void *test_array(size_t count, size_t element_bytes)
{
    void *array = pk_arena_add(&arrays, NULL, count * element_bytes, &test_error);
    if (!array) {
        printf("Bail out! %s\n", test_error.message);
        exit(EXIT_FAILURE);
    }
    return array;
}

bool test_error_says(pk_error_kind kind, const char *words)
{
    return test_error.kind == kind && strstr(test_error.message, words);
}

int test_finish(void)
{
    printf("1..%d\n", tests);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int test_skip(const char *reason)
{
    printf("1..0 # SKIP %s\n", reason);
    return SKIPPED_STATUS;
}
