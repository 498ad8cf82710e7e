/* The switches or blocks of Slurm's topology.conf, or of `scontrol show topology`. */
#pragma once

#include "formats/importers/import.h"

/* A block is a switch too. Strings are interned. */
typedef struct {
    const char *name;
    PdPlace place;
    GPtrArray *nodes, *switches; /* the names of what hangs from it */
} PdSlurmSwitch;

PdSlurmSwitch *pd_slurm_switch_new(const char *name, PdPlace place);

/* Of PdSlurmSwitch, in the file's order; there is at least one. */
GPtrArray *pd_slurm_conf_read(PdImport *import, const char *path, GError **error);
