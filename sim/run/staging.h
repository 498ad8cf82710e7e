/* An output folder that appears whole or not at all. It is filled under a hidden name beside its
 * place; what a killed process left there is cleared by the next. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path; /* to write into */
    char *destination;
    const char *const *own;
    int lock;
} PdStaging;

/* `own` lists all that a folder of this kind may hold of Paddock's, ended by NULL; every such
 * folder holds the first. It refuses a destination that holds anything, unless `force` is given and
 * the folder is of this kind. The user's files in that folder are then kept. */
PdStaging *pd_staging_new(const char *destination, const char *const *own, bool force,
                          GError **error);

bool pd_staging_commit(PdStaging *staging, GError **error);

/* Removes what has not been committed. */
void pd_staging_free(PdStaging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdStaging, pd_staging_free)

/* Removes a folder and all in it, without following links. */
void pd_remove_tree(const char *path);
