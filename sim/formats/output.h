/* Writes a file whole, and over another only when asked. */
#pragma once

#include "base/error.h"

/* Refuses a path that holds something already, unless `force`. */
bool pd_output_check(const char *path, bool force, GError **error);

/* Writes all of the text or nothing, making the folders that lead to it. */
bool pd_text_write(const char *path, const char *text, GError **error);
