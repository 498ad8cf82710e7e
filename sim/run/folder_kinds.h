/* The kinds of folder that Paddock writes. */
#pragma once

#include "run/folder_record.h"

/* The pattern of the names in a sweep's `runs`: a fingerprint and a seed. In one piece it would
 * hold a trigraph. */
#define PD_KEPT_RUN_NAMES                                                                          \
    "????????????????"                                                                             \
    "-*"

extern const PdFolderKind pd_run_kind, pd_factors_kind, pd_forest_kind;

/* The figures in a run's or a sweep's `plots`, which go when it is replaced. */
extern const PdFolderKind pd_plots_kind;

/* A whole sweep; and its tables alone, which are replaced when it grows. */
extern const PdFolderKind pd_sweep_kind, pd_sweep_tables_kind;
