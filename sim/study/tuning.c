#include "study/tuning.h"

#include "base/arrays.h"

typedef struct {
    int failed, missed, diverged;
    double mean; /* of the goal, over the runs that ended well */
} Score;

static Score score_of(const PdStudy *study, const PdRunner *runner, const PdSetup *trial)
{
    Score score = {0};
    for (int seed = 0; seed < trial->seeds.count; seed++) {
        PdOutcome outcome = pd_runner_outcome(runner, trial, seed, study->prices);
        score.failed += outcome.failure != NULL;
        score.missed += pd_outcome_missed(&outcome);
        score.diverged += outcome.diverged;
        score.mean += outcome.failure == NULL ? outcome.value[study->tuning_goal] : 0;
    }
    score.mean =
        score.failed < trial->seeds.count ? score.mean / (trial->seeds.count - score.failed) : NAN;
    return score;
}

static bool beats(const PdStudy *study, Score a, Score b)
{
    if (a.failed != b.failed) {
        return a.failed < b.failed;
    }
    if (a.missed != b.missed) {
        return a.missed < b.missed;
    }
    if (a.diverged != b.diverged) {
        return a.diverged < b.diverged;
    }
    return study->tuning_wants_more ? a.mean > b.mean : a.mean < b.mean;
}

/* -1 if the runs have no value for the goal, though nothing befell them. */
static int best_candidate(const PdStudy *study, const PdRunner *runner, const PdSetup *trials)
{
    int best = 0;
    Score best_score = score_of(study, runner, trials);
    for (int candidate = 1; candidate < pd_grid_size(trials->at[1].grid); candidate++) {
        Score score = score_of(study, runner, &trials[candidate]);
        if (beats(study, score, best_score)) {
            best = candidate;
            best_score = score;
        }
    }
    return isnan(best_score.mean) && best_score.failed + best_score.diverged == 0 ? -1 : best;
}

bool pd_tuning_choose(const PdStudy *study, const PdRunner *runner, const GArray *trials,
                      GArray *cells, PdSweep *sweep, GError **error)
{
    int first = 0;
    for (guint i = 0; i < cells->len; i++) {
        PdSetup *cell = &g_array_index(cells, PdSetup, i);
        const PdNode *tune = cell->at[1].grid;
        if (tune == NULL) {
            continue;
        }
        cell->at[1].point = best_candidate(study, runner, &g_array_index(trials, PdSetup, first));
        if (cell->at[1].point < 0) {
            return pd_refuse_at(error, tune->place,
                                "the runs of '%s' have no %s to tune by; name another column under "
                                "'tuning'",
                                cell->changes->key, pd_measure_names[study->tuning_goal]);
        }
        first += pd_grid_size(tune);
        g_autofree char *point = pd_grid_describe(study->vary, cell->at[0].point);
        g_autofree char *chosen = pd_grid_describe(tune, cell->at[1].point);
        json_array_append_new(sweep->tuned, json_pack("{ss ss ss}", "variant", cell->changes->key,
                                                      "point", point, "chosen", chosen));
    }
    return true;
}

bool pd_tuning_write(const PdStudy *study, const PdRunner *runner, const GArray *trials,
                     const GArray *cells, const PdSweep *sweep, GError **error)
{
    g_autofree char *path = g_build_filename(runner->folder, "tuning.csv", NULL);
    PdCsvWriter *writer = pd_csv_open_whole(path, error);
    if (writer == NULL) {
        return false;
    }
    const char *columns[] = {"options", "chosen", "seeds",
                             "failed",  "missed", pd_measure_names[study->tuning_goal]};
    pd_sweep_csv_heading(sweep, writer);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        pd_csv_text(writer, columns[i]);
    }
    pd_csv_end_row(writer);
    const PdSetup *trial = (const PdSetup *)trials->data;
    for (int i = 0; i < pd_length(cells); i++) {
        const PdSetup *cell = &g_array_index(cells, PdSetup, i);
        const PdNode *tune = cell->at[1].grid;
        for (int candidate = 0; tune != NULL && candidate < pd_grid_size(tune); candidate++) {
            g_autofree char *options = pd_grid_describe(tune, candidate);
            Score score = score_of(study, runner, trial++);
            pd_sweep_csv_labels(sweep, i / pd_grid_size(study->vary), cell->at[0].point, writer);
            pd_csv_text(writer, options);
            pd_csv_text(writer, candidate == cell->at[1].point ? "true" : "false");
            pd_csv_integer(writer, study->tuning_seeds.count);
            pd_csv_integer(writer, score.failed);
            pd_csv_integer(writer, score.missed);
            pd_csv_number(writer, score.mean);
            pd_csv_end_row(writer);
        }
    }
    return pd_csv_close(writer, error);
}
