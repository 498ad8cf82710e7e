/* Each of our parsers as a function of one file. samples/NAME/ holds inputs that it accepts. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;
    const char *file; /* where the input goes, among the files of compatibility/v1 */
    bool (*read)(const char *path, GError **error);
} Target;

/* Ended by one without a name. */
extern const Target targets[];

/* Fills the working folder with the files that inputs refer to. */
void targets_prepare(void);

/* Whether the input was accepted. Aborts if the reader breaks its contract. */
bool target_read(const Target *target, const void *bytes, size_t size, GError **error);
