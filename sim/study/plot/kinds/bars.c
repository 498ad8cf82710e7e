/* Speed-ups over the baseline, and where each case's time went. */
#include "study/plot/kinds/estimates.h"

#include <math.h>

static char *with_shortfall(const char *label, const PdCase *of)
{
    return of->short_of_target > 0 ? g_strdup_printf("%s (%d of %u fell short)", label,
                                                     of->short_of_target, of->trials->len)
                                   : g_strdup(label);
}

bool pd_plot_breakdown(PdPlotting *plotting, GError **error)
{
    (void)error;
    static const char *const parts[] = {"compute", "communication", "waiting"};
    static const PdMeasure measures[] = {PD_COMPUTE_S, PD_COMM_S, PD_WAIT_S};
    const PdFindings *findings = plotting->findings;
    PdFigure *figure = pd_plotting_figure(
        plotting, NULL, (PdAxis){.label = "Time, mean over workers (s)"}, (PdAxis){0});
    for (int c = 0; c < pd_length(findings->cases); c++) {
        const PdCase *of = pd_case_at(findings, c);
        g_autofree char *label = pd_case_label(findings, of, -1);
        g_autofree char *row = with_shortfall(label, of);
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            pd_series_add_bar(pd_figure_series(figure, parts[i], PD_MARK_STACKED), row,
                              pd_case_mean(of, measures[i]).mean, NAN, NAN);
        }
    }
    return true;
}

/* With one point in the grid each rival has a row; with more, each point has a row of rivals. */
static char *row_name(const PdPlotting *plotting, const PdCase *of, bool is_grouped)
{
    const PdCase *baseline = pd_case_baseline(plotting, of);
    g_autofree char *label =
        pd_case_label(plotting->findings, of, is_grouped ? plotting->rivals : -1);
    if (!is_grouped && of->short_of_target > 0) {
        return with_shortfall(label, of);
    }
    return g_strconcat(
        label, baseline != NULL && baseline->short_of_target > 0 ? " (at least)" : "", NULL);
}

bool pd_plot_speedup(PdPlotting *plotting, GError **error)
{
    (void)error;
    const PdFindings *findings = plotting->findings;
    const GPtrArray *rivals = findings->factor[plotting->rivals].levels;
    bool has_any = false;
    bool has_jobs = false; /* neighbours in one run are not rivals */
    for (int c = 0; c < pd_length(findings->cases); c++) {
        const PdCase *of = pd_case_at(findings, c);
        has_jobs |= pd_trial_at(of, 0)->job > 0;
        has_any |= of->level[plotting->rivals] != plotting->baseline &&
                   !isnan(pd_case_speedup(plotting, of).mean);
    }
    if (!has_any || (has_jobs && !plotting->is_asked_for)) {
        return true;
    }
    bool is_grouped = findings->cases->len > rivals->len;
    g_autofree char *baseline = pd_level_label(findings, plotting->rivals, plotting->baseline);
    g_autofree char *axis = g_strdup_printf("Speed-up over %s (×)", baseline);
    PdFigure *figure = pd_plotting_figure(plotting, NULL, (PdAxis){.label = axis}, (PdAxis){0});
    int rows = 0;
    for (int c = 0; c < pd_length(findings->cases); c++) {
        const PdCase *of = pd_case_at(findings, c);
        g_autofree char *rival =
            pd_level_label(findings, plotting->rivals, of->level[plotting->rivals]);
        g_autofree char *row = row_name(plotting, of, is_grouped);
        PdSeries *series = pd_figure_series(figure, rival, PD_MARK_BARS);
        PdInterval speedup = pd_case_speedup(plotting, of);
        if (!is_grouped || of->level[plotting->rivals] != plotting->baseline) {
            pd_series_add_bar(series, row, speedup.mean, speedup.low, speedup.high);
            rows = MAX(rows, pd_figure_row(figure, row) + 1);
        }
    }
    pd_series_add(pd_figure_series(figure, NULL, PD_MARK_GUIDE), 1, -0.5);
    pd_series_add(pd_figure_series(figure, NULL, PD_MARK_GUIDE), 1, rows - 0.5);
    return true;
}
