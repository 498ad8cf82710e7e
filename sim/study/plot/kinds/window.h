/* A stretch of a run's time, and what each worker did in it. */
#pragma once

#include "scenario/record.h"
#include "study/plot/kinds/kinds.h"

typedef struct {
    int64_t first_step, steps; /* of the job in view; 0 if it made none */
    double from_s, to_s;
} PdWindow;

/* Workers are traced in steps 1, 1 + n, 1 + 2n and so on. Returns n. */
int64_t pd_traced_every(const PdKeptRun *run);

/* The window that was asked for, of `usual_steps` unless told. */
bool pd_window_choose(const PdPlotRequest *request, const PdKeptRun *run, int usual_steps,
                      PdWindow *window, GError **error);

/* The workers of all a run's jobs, in one list. */
typedef struct {
    int jobs;
    int *first;      /* each job's first worker, and then their count */
    double *ended_s; /* when each worker's last iteration ended */
    bool has_gaps;   /* the traces hold only some steps */
} PdRoster;

PdRoster pd_roster_new(const PdKeptRun *run);
void pd_roster_clear(PdRoster *roster);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PdRoster, pd_roster_clear)

/* A worker's place in the list, or -1. */
int pd_roster_place(const PdRoster *roster, int job, int worker);

typedef struct {
    const char *activity;
    double from_s, to_s;
} PdSpell;

enum {
    PD_SPELLS = 6
};

/* Splits an iteration into spells, some of which may be empty. Every record of the worker must
 * come here in order, since the hold before an iteration starts where the last one ended. */
void pd_roster_spells(PdRoster *roster, int place, const PdWorkerRecord *record,
                      PdSpell spells[PD_SPELLS]);
