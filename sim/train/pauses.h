/* When a job as a whole is paused: by an outage, a restart or a checkpoint. Without a barrier its
 * workers join a pause one by one, so each books the part for which it was held. */
#pragma once

#include "scenario/accounts.h"

enum {
    PD_PAUSE_KINDS = PD_ACCOUNTS - PD_FIRST_PAUSE
};

/* All zeros is a job that has never paused. */
typedef struct {
    struct {
        double earlier_s;    /* the length of all but the latest */
        double from_s, to_s; /* the latest, which may lie ahead */
    } of_kind[PD_PAUSE_KINDS];
} PdPauses;

/* Any earlier pause of this kind must be over. `length_s` may be infinite. */
void pd_pauses_add(PdPauses *pauses, PdAccount kind, double from_s, double length_s);

/* Ends those that are under way, and drops those that lie ahead. */
void pd_pauses_end(PdPauses *pauses, double now_s);

/* How long the job has been in pauses of this kind until now. */
static inline double pd_pauses_total_s(const PdPauses *pauses, PdAccount kind, double now_s)
{
    int index = (int)kind - PD_FIRST_PAUSE;
    double from_s = pauses->of_kind[index].from_s;
    double to_s = pauses->of_kind[index].to_s;
    double until_s = now_s < to_s ? now_s : to_s;
    return pauses->of_kind[index].earlier_s + (until_s > from_s ? until_s - from_s : 0);
}

/* When the latest pause of this kind ends, or ended. */
static inline double pd_pauses_end_s(const PdPauses *pauses, PdAccount kind)
{
    return pauses->of_kind[kind - PD_FIRST_PAUSE].to_s;
}
