/* A baseline: checks that the user writes, and below them the values that --update writes. */
#pragma once

#include "formats/studies/study_file.h"

/* A check has one side, or two if it is a ratio. */
enum {
    PD_SIDES = 2
};

/* What a check found. */
typedef struct {
    double value;                /* NAN if there is none */
    int missed;                  /* runs that stopped short of their target */
    const char *steps[PD_SIDES]; /* the first seed's step prints; interned, or NULL */
} PdReading;

typedef enum {
    PD_FAIL_IF_CHANGED,
    PD_FAIL_IF_HIGHER,
    PD_FAIL_IF_LOWER
} PdFailIf;

typedef struct {
    PdPlace place;
    const char *name, *metric;
    PdNode *scenario; /* inlined, with `set` applied */
    PdNode *set;
    PdNode *over; /* further changes that give the ratio's divisor, or NULL */
    PdSeeds seeds;
    double tolerance; /* NAN if only the bounds count */
    double min, max;
    PdFailIf fail_if;
    PdReading expected;
} PdCheck;

typedef struct {
    char *path;
    PdNode *document; /* owns all nodes */
    int version;
    const char *name, *source;
    PdNode *check_list, *expected, *prices;
    GArray *checks; /* of PdCheck */
} PdBaseline;

PdBaseline *pd_baseline_read(const char *path, GError **error);
void pd_baseline_free(PdBaseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdBaseline, pd_baseline_free)

/* Writes the checks' `expected` into the file. The user's lines stay as they are. */
bool pd_baseline_update(const PdBaseline *baseline, GError **error);
