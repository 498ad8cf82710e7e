#include "study/comparison.h"

#include "base/arrays.h"

/* results.csv keeps nine digits, and rounding in the clock is no difference. */
static const double least_difference = 1e-8;

const char *pd_verdict_text(PdVerdict verdict)
{
    static const char *const texts[] = {
        "baseline", "faster", "slower", "no detectable difference", "too few seeds to tell",
        "undecided"};
    return texts[verdict];
}

const char *pd_speedup_kind_text(PdSpeedupKind kind)
{
    static const char *const texts[] = {"exact", "at least", "at most", "unbounded", "to the stop"};
    return texts[kind];
}

static void summarise(const PdSweepRow *rows, int seeds, PdComparison *result)
{
    g_autofree double *values = pd_new(double, seeds);
    for (PdMeasure measure = 0; measure < PD_MEASURES; measure++) {
        size_t count = 0;
        for (int seed = 0; seed < seeds; seed++) {
            values[count] = rows[seed].outcome.value[measure];
            count += rows[seed].outcome.failure == NULL;
        }
        result->measure[measure] = pd_mean_interval(values, count);
    }
    for (int seed = seeds - 1; seed >= 0; seed--) {
        const PdOutcome *outcome = &rows[seed].outcome;
        result->failed += outcome->failure != NULL;
        result->missed += pd_outcome_missed(outcome);
        result->diverged += outcome->diverged;
        result->reached += outcome->value[PD_REACHED] == 1;
        result->first_failure = outcome->failure != NULL ? outcome->failure : result->first_failure;
    }
}

/* Time is steps times the time of a step. Weighing the change in each by the mean of the other
 * splits the whole difference, and favours neither side. */
static PdSavings split_difference(const double *old, const double *new)
{
    double steps = (old[PD_STEPS] + new[PD_STEPS]) / 2;
    double old_step_s = old[PD_TIME_S] / old[PD_STEPS];
    double new_step_s = new[PD_TIME_S] / new[PD_STEPS];
    PdSavings saved = {
        .steps_s = (old[PD_STEPS] - new[PD_STEPS]) * (old_step_s + new_step_s) / 2,
        .compute_s =
            steps * (old[PD_COMPUTE_S] / old[PD_STEPS] - new[PD_COMPUTE_S] / new[PD_STEPS]),
        .comm_s = steps * (old[PD_COMM_S] / old[PD_STEPS] - new[PD_COMM_S] / new[PD_STEPS]),
    };
    /* The workers of a job that ends before the others count as waiting. */
    saved.wait_s = steps * (old_step_s - new_step_s) - saved.compute_s - saved.comm_s;
    return saved;
}

/* One side's runs among the pairs. */
typedef struct {
    int missed, diverged;
} Shortfalls;

static void count_shortfall(Shortfalls *side, const PdOutcome *outcome)
{
    side->missed += pd_outcome_missed(outcome);
    side->diverged += outcome->diverged;
}

/* If all runs missed, the scenario's stop is the goal, and only divergence falls short of it. */
static PdSpeedupKind kind_of(Shortfalls old, Shortfalls new, int pairs)
{
    bool is_to_stop = pairs > 0 && old.missed + new.missed == 2 * pairs;
    bool old_is_short = (is_to_stop ? old.diverged : old.missed) > 0;
    bool new_is_short = (is_to_stop ? new.diverged : new.missed) > 0;
    if (old_is_short) {
        return new_is_short ? PD_SPEEDUP_UNBOUNDED : PD_SPEEDUP_AT_LEAST;
    }
    return new_is_short ? PD_SPEEDUP_AT_MOST : is_to_stop ? PD_SPEEDUP_TO_STOP : PD_SPEEDUP_EXACT;
}

static PdVerdict judge(const PdComparison *result)
{
    PdSpeedupKind kind = result->speedup_kind;
    bool is_exact = kind == PD_SPEEDUP_EXACT || kind == PD_SPEEDUP_TO_STOP;
    if (result->pairs < 2) {
        return PD_VERDICT_TOO_FEW_SEEDS;
    }
    if (result->speedup.low > 1 + least_difference && (is_exact || kind == PD_SPEEDUP_AT_LEAST)) {
        return PD_VERDICT_FASTER;
    }
    if (result->speedup.high < 1 - least_difference && (is_exact || kind == PD_SPEEDUP_AT_MOST)) {
        return PD_VERDICT_SLOWER;
    }
    return is_exact ? PD_VERDICT_NO_DIFFERENCE : PD_VERDICT_UNDECIDED;
}

static void pair_up(const PdSweepRow *baseline, const PdSweepRow *rows, int seeds,
                    PdComparison *result)
{
    g_autofree double *old_s = pd_new(double, seeds);
    g_autofree double *new_s = pd_new(double, seeds);
    Shortfalls old_side = {0};
    Shortfalls new_side = {0};
    PdSavings sum = {0};
    for (int seed = 0; seed < seeds; seed++) {
        const PdOutcome *old = &baseline[seed].outcome;
        const PdOutcome *new = &rows[seed].outcome;
        if (old->failure != NULL || new->failure != NULL) {
            continue;
        }
        old_s[result->pairs] = old->value[PD_TIME_S];
        new_s[result->pairs++] = new->value[PD_TIME_S];
        count_shortfall(&old_side, old);
        count_shortfall(&new_side, new);
        PdSavings saved = split_difference(old->value, new->value);
        sum = (PdSavings){sum.steps_s + saved.steps_s, sum.compute_s + saved.compute_s,
                          sum.comm_s + saved.comm_s, sum.wait_s + saved.wait_s};
    }
    double pairs = result->pairs > 0 ? (double)result->pairs : NAN;
    result->saved = (PdSavings){sum.steps_s / pairs, sum.compute_s / pairs, sum.comm_s / pairs,
                                sum.wait_s / pairs};
    result->speedup = pd_ratio_interval(old_s, new_s, (size_t)result->pairs);
    result->speedup_kind = kind_of(old_side, new_side, result->pairs);
}

PdComparison pd_compare(const PdSweep *sweep, int variant, int point)
{
    const PdSweepRow *rows = pd_sweep_cell(sweep, variant, point);
    PdComparison result = {.runs = sweep->seeds.count};
    summarise(rows, result.runs, &result);
    pair_up(pd_sweep_cell(sweep, 0, point), rows, result.runs, &result);
    result.verdict = variant > 0 ? judge(&result) : PD_VERDICT_BASELINE;
    result.speedup_kind = variant > 0 ? result.speedup_kind : PD_SPEEDUP_EXACT;
    return result;
}

static json_t *row_json(const PdSweep *sweep, int variant, int point)
{
    PdComparison result = pd_compare(sweep, variant, point);
    json_t *labels = json_object();
    for (int axis = 0; axis < pd_node_count(sweep->vary); axis++) {
        json_object_set_new(labels, pd_node_at(sweep->vary, axis)->key,
                            json_string(pd_grid_value(sweep->vary, point, axis)->text));
    }
    json_t *row =
        json_pack("{ss so si si si si ss?}", "variant", sweep->variants->pdata[variant], "point",
                  labels, "runs", result.runs, "failed", result.failed, "missed", result.missed,
                  "diverged", result.diverged, "first_failure", result.first_failure);
    for (PdMeasure measure = 0; measure < PD_MEASURES; measure++) {
        json_object_set_new(row, pd_measure_names[measure],
                            pd_json_number(result.measure[measure].mean));
    }
    json_object_update_new(
        row,
        json_pack(
            "{so so so so so ss ss s{so so so so}}", "time_low_s",
            pd_json_number(result.measure[PD_TIME_S].low), "time_high_s",
            pd_json_number(result.measure[PD_TIME_S].high), "speedup",
            pd_json_number(result.speedup.mean), "speedup_low", pd_json_number(result.speedup.low),
            "speedup_high", pd_json_number(result.speedup.high), "speedup_kind",
            pd_speedup_kind_text(result.speedup_kind), "verdict", pd_verdict_text(result.verdict),
            "saved", "steps_s", pd_json_number(result.saved.steps_s), "compute_s",
            pd_json_number(result.saved.compute_s), "comm_s", pd_json_number(result.saved.comm_s),
            "wait_s", pd_json_number(result.saved.wait_s)));
    return row;
}

json_t *pd_comparison_json(const PdSweep *sweep)
{
    json_t *rows = json_array();
    for (int point = 0; point < pd_grid_size(sweep->vary); point++) {
        for (int variant = 0; variant < pd_length(sweep->variants); variant++) {
            json_array_append_new(rows, row_json(sweep, variant, point));
        }
    }
    return json_pack("{si ss si sO so}", "version", PD_SWEEP_VERSION, "name", sweep->name, "seeds",
                     sweep->seeds.count, "tuned", sweep->tuned, "rows", rows);
}
