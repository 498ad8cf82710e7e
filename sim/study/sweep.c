#include "study/sweep.h"

#include "base/arrays.h"
#include "study/tuning.h"
#include "study/workspace.h"

typedef struct {
    const PdStudy *study;
    PdRunner *runner;
    GArray *cells;  /* of PdSetup, by variant and point */
    GArray *trials; /* of PdSetup, for tuning */
    PdSweep *sweep;
} Campaign;

static Campaign campaign_new(const PdStudy *study, PdRunner *runner)
{
    return (Campaign){study, runner, pd_array_new(PdSetup), pd_array_new(PdSetup),
                      pd_sweep_new(study)};
}

static void campaign_clear(Campaign *campaign)
{
    g_array_unref(campaign->cells);
    g_array_unref(campaign->trials);
    g_clear_pointer(&campaign->sweep, pd_sweep_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Campaign, campaign_clear)

static bool check(const Campaign *campaign, PdSetup *setup, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (pd_runner_check(campaign->runner, setup, &fault)) {
        return true;
    }
    g_autoptr(GString) where = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(setup->at); i++) {
        g_autofree char *point = pd_grid_describe(setup->at[i].grid, setup->at[i].point);
        g_string_append_printf(where, "%s%s", *point != '\0' ? ", " : "", point);
    }
    return pd_refuse(error, "%s (in variant '%s'%s)", fault->message, setup->changes->key,
                     where->str);
}

static bool plan_cell(Campaign *campaign, const PdNode *variant, int point, GError **error)
{
    const PdStudy *study = campaign->study;
    const PdNode *tune = pd_node_get(variant, "tune");
    PdSetup cell = {.scenario = study->scenario,
                    .shared = study->set,
                    .changes = variant,
                    .at = {{study->vary, point}, {tune, 0}},
                    .seeds = study->seeds,
                    .keep = campaign->runner->folder != NULL ? study->keep : PD_KEEP_NONE};
    for (int candidate = 0; tune != NULL && candidate < pd_grid_size(tune); candidate++) {
        PdSetup trial = cell;
        trial.at[1].point = candidate;
        trial.seeds = study->tuning_seeds;
        trial.keep = PD_KEEP_NONE;
        if (!check(campaign, &trial, error)) {
            return false;
        }
        g_array_append_val(campaign->trials, trial);
    }
    bool is_sound = tune != NULL || check(campaign, &cell, error);
    g_array_append_val(campaign->cells, cell);
    return is_sound;
}

static bool plan(Campaign *campaign, GError **error)
{
    const PdStudy *study = campaign->study;
    for (int variant = 0; variant < pd_node_count(study->variants); variant++) {
        for (int point = 0; point < pd_grid_size(study->vary); point++) {
            if (!plan_cell(campaign, pd_node_at(study->variants, variant), point, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool settle_tuned_cells(Campaign *campaign, GError **error)
{
    if (!pd_tuning_choose(campaign->study, campaign->runner, campaign->trials, campaign->cells,
                          campaign->sweep, error)) {
        return false;
    }
    for (guint i = 0; i < campaign->cells->len; i++) {
        PdSetup *cell = &g_array_index(campaign->cells, PdSetup, i);
        if (cell->at[1].grid != NULL && !check(campaign, cell, error)) {
            return false;
        }
    }
    return true;
}

static bool run_phase(const Campaign *campaign, const PdSweepSettings *settings, PdPhase phase,
                      GError **error)
{
    PdRunner *runner = campaign->runner;
    const GArray *setups = phase == PD_PHASE_TUNE ? campaign->trials : campaign->cells;
    if (settings->delegate == NULL) {
        return pd_runner_run(runner, setups,
                             phase == PD_PHASE_TUNE ? "tuning" : campaign->study->name, error);
    }
    int missing = pd_runner_missing(runner, setups);
    if (missing == 0) {
        return true;
    }
    if (!settings->delegate(settings->data, phase, missing, error) ||
        !pd_journal_read(runner->journal, error)) {
        return false;
    }
    int left = pd_runner_missing(runner, setups);
    runner->ran += missing - left;
    return left == 0 ||
           pd_fail(error,
                   "%d runs did not come back, as happens when a task is cancelled, or when an "
                   "input or the program changes under a sweep; run it again to resume",
                   left);
}

static void gather_rows(const Campaign *campaign)
{
    PdSweepRow *row = campaign->sweep->rows =
        pd_new(PdSweepRow, pd_sweep_row_count(campaign->sweep));
    for (guint i = 0; i < campaign->cells->len; i++) {
        const PdSetup *cell = &g_array_index(campaign->cells, PdSetup, i);
        for (int seed = 0; seed < cell->seeds.count; seed++, row++) {
            row->outcome = pd_runner_outcome(campaign->runner, cell, seed, campaign->study->prices);
            bool is_kept = cell->keep != PD_KEEP_NONE && row->outcome.failure == NULL;
            row->run = is_kept ? pd_run_folder(cell, seed) : NULL;
        }
    }
}

static bool save(const Campaign *campaign, GError **error)
{
    return pd_workspace_tidy(campaign->runner, campaign->trials, campaign->cells, error) &&
           (campaign->trials->len == 0 ||
            pd_tuning_write(campaign->study, campaign->runner, campaign->trials, campaign->cells,
                            campaign->sweep, error)) &&
           pd_sweep_write(campaign->sweep, campaign->runner->folder, error);
}

PdSweep *pd_sweep_run(const PdStudy *study, PdRunner *runner, const PdSweepSettings *settings,
                      GError **error)
{
    g_auto(Campaign) campaign = campaign_new(study, runner);
    g_auto(PdWorkspaceLock) lock = -1;
    if (!plan(&campaign, error) ||
        (runner->folder != NULL &&
         (lock = pd_workspace_open(runner, campaign.sweep, settings->force, error)) < 0)) {
        return NULL;
    }
    for (guint i = 0; settings->warn != NULL && i < runner->warnings->len; i++) {
        settings->warn("%s", (const char *)runner->warnings->pdata[i]);
    }
    if (!run_phase(&campaign, settings, PD_PHASE_TUNE, error) ||
        !settle_tuned_cells(&campaign, error) ||
        !run_phase(&campaign, settings, PD_PHASE_REPORT, error)) {
        return NULL;
    }
    gather_rows(&campaign);
    return lock < 0 || save(&campaign, error) ? g_steal_pointer(&campaign.sweep) : NULL;
}

bool pd_sweep_share(const PdStudy *study, PdRunner *runner, PdPhase phase, GError **error)
{
    g_auto(Campaign) campaign = campaign_new(study, runner);
    g_auto(PdWorkspaceLock) lock = plan(&campaign, error) ? pd_workspace_join(runner, error) : -1;
    return lock >= 0 && (phase == PD_PHASE_TUNE || settle_tuned_cells(&campaign, error)) &&
           run_phase(&campaign, &(PdSweepSettings){0}, phase, error);
}
