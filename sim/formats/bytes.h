/* Reads a whole file, pipe or gzip stream, and refuses one past its limit without holding it. */
#pragma once

#include "base/error.h"

#include <stdio.h>

enum {
    PD_MIB = 1 << 20
};

/* The bytes, unpacked if they are gzipped. More than `limit` are refused. */
GString *pd_bytes_read(const char *path, size_t limit, GError **error);

/* The same, but it stops soon after a zero byte, which no text holds. */
GString *pd_bytes_read_to_zero(const char *path, size_t limit, GError **error);

/* The same bytes as a file that can be read more than once, placed after any byte-order mark. */
FILE *pd_bytes_open(const char *path, size_t limit, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
