/* Reads and writes whole text files. */
#pragma once

#include "formats/bytes.h"

/* The UTF-8 text of a file, which may be gzipped, without a byte-order mark and with LF line
 * ends. More than `limit` bytes are refused. */
char *pd_text_read(const char *path, size_t limit, GError **error);

/* The same, but it refuses a line of more than `longest_line` bytes, which is at least 64 KiB. */
char *pd_text_read_lines(const char *path, size_t limit, size_t longest_line, GError **error);

/* Refuses a path that holds something already, unless `force`. */
bool pd_output_check(const char *path, bool force, GError **error);

/* Writes all of the text or nothing, making the folders that lead to it. */
bool pd_text_write(const char *path, const char *text, GError **error);

/* A file's name without its folder and extension, interned. */
const char *pd_path_stem(const char *path);

/* The names in a folder that end in `suffix`, sorted. Empty if it cannot be read. */
GPtrArray *pd_folder_list(const char *folder, const char *suffix);
