/* Times a CPU. It sweeps over all the cases again and again, so that a slow spell of the machine
 * spoils one repeat of many cases and not every repeat of one. */
#include <math.h>

#include "base/host.h"
#include "calibrate/survey.h"

/* Assumed: long beside a clock's resolution, and short beside a scheduler's time slice. */
static const double window_s = 1e-3;
static const double visit_s = 4e-3;

/* Assumed: short epochs are repeated for this long, so that the later ones find the cache warm. */
static const double epochs_s = 10e-3;

bool pk_time_burst(pk_rig *rig, const pk_operation *operation, double *time_s, pk_error *error)
{
    if (!pk_rig_load(rig, operation, error)) {
        return false;
    }
    *time_s = INFINITY;
    double spent_s = 0;
    while (spent_s < visit_s) {
        if (!pk_rig_time_window(rig, window_s, &spent_s, error)) {
            return false;
        }
        *time_s = fmin(*time_s, rig->call_s);
    }
    return true;
}

static bool time_epochs(pk_survey *survey, pk_case *entry, double *time_s, pk_error *error)
{
    double until_s = pk_host_now_s() + epochs_s;
    *time_s = INFINITY;
    do {
        double epoch_s = 0;
        if (!pk_survey_time_epoch(survey, entry, &epoch_s, error)) {
            return false;
        }
        *time_s = fmin(*time_s, epoch_s);
    } while (pk_host_now_s() < until_s);
    return true;
}

static void visit(pk_survey *survey, pk_case *entry, bool is_warm_up)
{
    double time_s = 0;
    pk_error fault;
    bool is_timed = entry->operation.kind == PK_OP_FACTORISATION
                        ? time_epochs(survey, entry, &time_s, &fault)
                        : pk_time_burst(&survey->rig, &entry->operation, &time_s, &fault);
    if (!is_timed) {
        pk_survey_omit(survey, entry, &fault);
    } else if (!is_warm_up) {
        entry->times_s[entry->repeats++] = time_s;
    }
}

void pk_survey_in_bursts(pk_survey *survey)
{
    uint32_t sweeps = 1 + survey->options->repeats;
    for (uint32_t sweep = 0; sweep < sweeps; sweep++) {
        for (size_t index = 0; index < survey->case_count; index++) {
            if (!survey->cases[index].is_omitted) {
                visit(survey, &survey->cases[index], sweep == 0);
            }
        }
        pk_survey_publish(survey, sweep + 1, sweeps);
    }
}
