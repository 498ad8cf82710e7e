/* Files for tests to work on. */
#pragma once

/* Copies a file, or a folder and all in it. */
void copy_tree(const char *from, const char *to);
