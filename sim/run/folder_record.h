/* Knows which files in a folder are Paddock's. Each folder that it fills gets a record of the files
 * that it wrote there, with their checksums. Any other file is the user's. */
#pragma once

#include "base/error.h"

#define PD_FOLDER_RECORD ".paddock-files.json"

/* Both are patterns, in which * and ? stand for any text and any letter. */
typedef struct {
    const char *name;
    const char *start; /* of the file's contents */
} PdFileSign;

typedef struct PdFolderKind PdFolderKind;

typedef struct {
    const char *name;
    const char *each; /* a pattern, if the folders of that kind lie in this one; else NULL */
    const PdFolderKind *kind;
} PdInnerFolder;

struct PdFolderKind {
    const char *name; /* such as "run" */
    /* How the files are known in a folder without a record, as Paddock 0.1 left them. The first is
     * in every folder of this kind, and is what readers look for. Ended by one without a name. */
    const PdFileSign *signs;
    const PdInnerFolder *inner; /* that belong to it, ended likewise; or NULL */
};

typedef enum {
    PD_FILE_FOREIGN,
    PD_FILE_AS_WRITTEN,
    PD_FILE_EDITED /* Paddock wrote it, and someone has changed it since */
} PdFileState;

/* Records the files that lie directly in a folder, all of which are Paddock's. */
bool pd_folder_record(const char *folder, const PdFolderKind *kind, GError **error);

/* Adds files, given by their paths, to the record of a folder that may hold the user's too. */
bool pd_folder_record_more(const char *folder, const PdFolderKind *kind, const GPtrArray *paths,
                           GError **error);

bool pd_folder_is_of_kind(const char *folder, const PdFolderKind *kind);

/* Paddock's files in a folder of that kind and in its inner folders: a table from relative names to
 * PdFileState. It is empty for any other folder. */
GHashTable *pd_folder_own_files(const char *folder, const PdFolderKind *kind);

/* Removes Paddock's unedited files from a folder of that kind, and the folders left empty. */
void pd_folder_clear(const char *folder, const PdFolderKind *kind);

/* Removes the folders that lead from `folder` to the relative `name`, as far as they are empty. */
void pd_folder_prune(const char *folder, const char *name);
