/* An output folder that appears whole or not at all. It is filled under a hidden name: beside its
 * place if it is new, and else inside the folder, whose mode, links and other files stay as they
 * are. What a killed process left there is cleared by the next. */
#pragma once

#include "run/folder_kinds.h"

typedef struct {
    char *path; /* to write into */
    char *destination;
    const PdFolderKind *kind;
    bool is_new;
    int lock;
} PdStaging;

/* Refuses a destination that holds anything, unless `force` is given and it is of this kind. */
PdStaging *pd_staging_new(const char *destination, const PdFolderKind *kind, bool force,
                          GError **error);

/* Records the files that were written, and puts them in place as pd_swap does. */
bool pd_staging_commit(PdStaging *staging, GError **error);

/* Removes what has not been committed. */
void pd_staging_free(PdStaging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdStaging, pd_staging_free)

/* Whether a folder holds nothing, apart from Paddock's hidden working files. */
bool pd_folder_is_vacant(const char *folder);

/* Removes a scratch folder and all in it, without following links. Never use it on a folder that
 * a user has named. */
void pd_remove_tree(const char *path);
