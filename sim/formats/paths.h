/* The names of files and of what folders hold. */
#pragma once

#include <glib.h>

/* A file's name without its folder and extension, interned. */
const char *pd_path_stem(const char *path);

/* The names in a folder that end in `suffix`, sorted. Empty if it cannot be read. */
GPtrArray *pd_folder_list(const char *folder, const char *suffix);
