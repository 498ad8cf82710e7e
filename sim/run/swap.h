/* Replaces Paddock's files in a folder by those of another, all or none. The folder itself, and
 * the user's files in it, are never moved. The old files wait in a hidden folder until the new ones
 * are all in place. The caller keeps other processes out. */
#pragma once

#include "run/folder_record.h"

/* `incoming` names a finished folder of the same kind, directly in `folder`. It refuses to replace
 * an input, or a file that is not Paddock's. An edited file stays unless a new one has its name. */
bool pd_swap(const char *folder, const char *incoming, const PdFolderKind *kind, GError **error);

/* Puts the old files back, if a process was killed in the middle of a swap. */
bool pd_swap_undo(const char *folder, GError **error);
