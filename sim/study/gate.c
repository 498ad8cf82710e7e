#include "study/gate.h"

#include "base/arrays.h"
#include "base/suggest.h"
#include "formats/studies/step_prints.h"
#include "formats/summary.h"
#include "run/staging.h"
#include "study/runner.h"

#include <string.h>

/* Lets a tolerance of 0 pass the last digits in which libraries of mathematics differ. */
static const double rounding = 1e-12;

typedef struct {
    const PdBaseline *baseline;
    PdRunner *runner;
    GArray *setups; /* of PdSetup, for each check's sides in turn */
} Gate;

G_GNUC_PRINTF(1, 2) static const char *interned(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

static int sides_of(const PdCheck *check)
{
    return check->over != NULL ? PD_SIDES : 1;
}

static bool plan_check(Gate *gate, const PdCheck *check, bool updates, GError **error)
{
    for (int side = 0; side < sides_of(check); side++) {
        PdSetup setup = {.scenario = check->scenario,
                         .changes = side > 0 ? check->over : NULL,
                         .seeds = check->seeds,
                         .keep = PD_KEEP_STEPS};
        if (!pd_runner_check(gate->runner, &setup, error)) {
            return false;
        }
        g_array_append_val(gate->setups, setup);
    }
    return updates || isnan(check->tolerance) || !isnan(check->expected.value) ||
           pd_refuse_at(error, check->place,
                        "the check '%s' has no expected value yet; write it with "
                        "'paddock check %s --update'",
                        check->name, gate->baseline->path);
}

static char *run_folder(const Gate *gate, const PdSetup *setup, int seed)
{
    g_autofree char *relative = pd_run_folder(setup, seed);
    return g_build_filename(gate->runner->folder, relative, NULL);
}

static const json_t *follow_path(const json_t *at, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step != NULL; step++) {
        guint64 index = 0;
        at = g_ascii_string_to_unsigned(*step, 10, 0, G_MAXINT, &index, NULL)
                 ? json_array_get(at, index)
                 : json_object_get(at, *step);
    }
    return at;
}

static bool read_metric(const PdCheck *check, const PdOutcome *outcome, const char *folder,
                        double *value, GError **error)
{
    for (PdMeasure measure = 0; measure < PD_MEASURES; measure++) {
        if (strcmp(pd_measure_names[measure], check->metric) == 0) {
            *value = outcome->value[measure];
            return true;
        }
    }
    json_auto_t *summary = pd_summary_read(folder, error);
    if (summary == NULL) {
        return false;
    }
    const json_t *found = follow_path(summary, check->metric);
    if (!json_is_number(found) && !json_is_boolean(found) && !json_is_null(found)) {
        g_autofree char *advice = pd_suggest(check->metric, pd_measure_names);
        return pd_refuse_at(error, check->place,
                            "metric: a run's summary has no number at '%s'; %s", check->metric,
                            advice);
    }
    *value = json_is_null(found) ? NAN : json_is_true(found) ? 1 : json_number_value(found);
    return true;
}

/* Finds one side's mean over the seeds, or else sets the finding's fault. */
static bool measure_side(const Gate *gate, const PdSetup *setup, int side, PdCheckFinding *finding,
                         double *mean, GError **error)
{
    *mean = 0;
    for (int seed = 0; seed < setup->seeds.count; seed++) {
        PdOutcome outcome = pd_runner_outcome(gate->runner, setup, seed, gate->baseline->prices);
        if (outcome.failure != NULL) {
            finding->fault = interned("the run with seed %d failed: %s", setup->seeds.first + seed,
                                      outcome.failure);
            *mean = NAN;
            return true;
        }
        g_autofree char *folder = run_folder(gate, setup, seed);
        double value = NAN;
        if (!read_metric(finding->check, &outcome, folder, &value, error) ||
            (seed == 0 &&
             (finding->new.steps[side] = pd_step_prints_read(folder, error)) == NULL)) {
            return false;
        }
        finding->new.missed += outcome.value[PD_REACHED] == 0;
        finding->diverged += outcome.diverged;
        *mean += value;
    }
    *mean /= setup->seeds.count;
    return true;
}

static const char *find_parting(const Gate *gate, const PdSetup *setups,
                                const PdCheckFinding *finding)
{
    const PdCheck *check = finding->check;
    for (int side = 0; side < sides_of(check); side++) {
        if (check->expected.steps[side] == NULL) {
            return NULL;
        }
        g_autofree char *folder = run_folder(gate, &setups[side], 0);
        g_autofree char *where =
            pd_step_prints_parting(check->expected.steps[side], finding->new.steps[side], folder);
        if (where != NULL) {
            return interned("with seed %d, the %sruns part %s", check->seeds.first,
                            side > 0 ? "divisor's " : "", where);
        }
    }
    return interned("with seed %d, the recorded steps are as before", check->seeds.first);
}

static const char *judge(const PdCheckFinding *finding)
{
    const PdCheck *check = finding->check;
    PdReading new = finding->new;
    double old = check->expected.value;
    double margin = (check->tolerance + rounding) * fabs(old);
    /* A run that diverges ends early, which a bound or `fail_if: higher` would take for a gain. */
    if (finding->diverged > 0 && !(fabs(new.value - old) <= margin)) {
        return interned("%d runs diverged", finding->diverged);
    }
    if (new.value < check->min || new.value > check->max) {
        return new.value < check->min ? interned("it is below the least allowed, %g", check->min)
                                      : interned("it is above the most allowed, %g", check->max);
    }
    if (isnan(check->tolerance)) {
        return NULL;
    }
    bool rose = new.value > old + margin && check->fail_if != PD_FAIL_IF_LOWER;
    bool fell = new.value < old - margin && check->fail_if != PD_FAIL_IF_HIGHER;
    if (rose || fell) {
        return interned("it %s by more than the tolerance of %g%%", rose ? "rose" : "fell",
                        100 * check->tolerance);
    }
    /* A run that gives up early can look as fast as before. */
    return new.missed > check->expected.missed
               ? interned("%d runs miss the target, and %d did before", new.missed,
                          check->expected.missed)
               : NULL;
}

static bool examine(const Gate *gate, PdCheck *check, const PdSetup *setups, bool updates,
                    PdCheckFinding *finding, GError **error)
{
    *finding = (PdCheckFinding){.check = check, .old = check->expected.value};
    double means[PD_SIDES] = {1, 1};
    for (int side = 0; side < sides_of(check); side++) {
        if (!measure_side(gate, &setups[side], side, finding, &means[side], error)) {
            return false;
        }
    }
    finding->new.value = means[0] / means[1];
    finding->is_broken = !isfinite(finding->new.value);
    if (finding->is_broken && finding->fault == NULL) {
        finding->fault = means[1] == 0 ? "the divisor is 0"
                                       : interned("the runs have no value for '%s'", check->metric);
    } else if (!finding->is_broken) {
        check->expected = updates ? finding->new : check->expected;
        finding->fault = judge(finding);
        finding->parting =
            finding->fault != NULL && !updates ? find_parting(gate, setups, finding) : NULL;
    }
    return true;
}

static bool run_checks(Gate *gate, bool updates, GArray *findings, GError **error)
{
    GArray *checks = gate->baseline->checks;
    for (guint i = 0; i < checks->len; i++) {
        if (!plan_check(gate, &g_array_index(checks, PdCheck, i), updates, error)) {
            return false;
        }
    }
    if (!pd_runner_run(gate->runner, gate->setups, gate->baseline->name, error)) {
        return false;
    }
    const PdSetup *setups = (const PdSetup *)gate->setups->data;
    g_array_set_size(findings, checks->len);
    for (guint i = 0; i < checks->len; i++) {
        PdCheck *check = &g_array_index(checks, PdCheck, i);
        if (!examine(gate, check, setups, updates, &g_array_index(findings, PdCheckFinding, i),
                     error)) {
            return false;
        }
        setups += sides_of(check);
    }
    return true;
}

GArray *pd_gate_run(PdBaseline *baseline, PdGateSettings settings, GError **error)
{
    g_autofree char *scratch = g_dir_make_tmp("paddock-check-XXXXXX", error);
    if (scratch == NULL) {
        return NULL;
    }
    g_autoptr(PdRunner) runner = pd_runner_new(scratch, settings.parallel, settings.timeout_s);
    g_autoptr(GArray) setups = pd_array_new(PdSetup);
    g_autoptr(GArray) findings = pd_array_new(PdCheckFinding);
    bool is_whole =
        run_checks(&(Gate){baseline, runner, setups}, settings.updates, findings, error);
    pd_remove_tree(scratch);
    return is_whole ? g_steal_pointer(&findings) : NULL;
}
