/* How the kernels report failure: a function returns false or NULL and fills the caller's record.
 * Nothing in the library prints, aborts or exits. */
#pragma once

#include <stdbool.h>

typedef enum {
    PK_ERROR_INPUT,    /* the caller's data or options are wrong */
    PK_ERROR_DEVICE,   /* the device is missing, or one of its calls failed */
    PK_ERROR_MEMORY,   /* the host or the device is out of memory or threads */
    PK_ERROR_DIVERGED, /* training blew up */
    PK_ERROR_OUTPUT,   /* a stream could not be written */
} pk_error_kind;

typedef struct {
    pk_error_kind kind;
    char message[256];
} pk_error;

/* Fills `error`, which must not be NULL. */
void pk_error_set(pk_error *error, pk_error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* pk_error_set as an expression that is false, for `return PK_FAIL(...)`. */
#define PK_FAIL(...) (pk_error_set(__VA_ARGS__), false)
