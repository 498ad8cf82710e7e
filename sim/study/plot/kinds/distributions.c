/* How staleness, waiting and times are spread over updates, workers, steps and seeds. */
#include "formats/summary.h"
#include "formats/trace_reader.h"
#include "study/plot/kinds/estimates.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STALENESS = 1 << 16, /* and any more is counted with it */
    MOST_SYMBOLS = 32         /* a longer series is a line */
};

static PdSeries *case_series(PdFigure *figure, const PdFindings *findings, int index, PdMark mark)
{
    g_autofree char *label = pd_case_label(findings, pd_case_at(findings, index), -1);
    return pd_figure_series(figure, label, mark);
}

/* Counts by bin, from the records of one job. */
typedef struct {
    int job;
    GArray *counts;
    double total;
} Histogram;

static void add_to_bin(GArray *bins, guint bin, double amount)
{
    g_array_set_size(bins, MAX(bins->len, bin + 1));
    g_array_index(bins, double, bin) += amount;
}

static bool fill(Histogram *histogram, const PdCase *of, PdSink sink, GError **error)
{
    sink.data = histogram;
    for (int t = 0; t < pd_length(of->trials); t++) {
        const PdTrial *trial = pd_trial_at(of, t);
        histogram->job = trial->job;
        if (trial->folder != NULL && !pd_traces_replay(trial->folder, &sink, error)) {
            return false;
        }
    }
    return true;
}

static void count_staleness(void *data, const PdWorkerRecord *record)
{
    Histogram *histogram = data;
    if (record->job == histogram->job) {
        add_to_bin(histogram->counts, (guint)MIN(record->staleness, MOST_STALENESS), 1);
        histogram->total++;
    }
}

/* Under a barrier nothing is stale, and the traces need not be read to learn it. */
static bool may_be_stale(const PdFindings *findings)
{
    for (int c = 0; c < pd_length(findings->cases); c++) {
        const PdTrial *trial = pd_trial_at(pd_case_at(findings, c), 0);
        json_auto_t *summary = trial->folder != NULL ? pd_summary_read(trial->folder, NULL) : NULL;
        const json_t *policies = json_object_get(pd_summary_job(summary, trial->job), "policies");
        if (policies != NULL && strcmp(pd_json_get_text(policies, "sync"), "bsp") != 0) {
            return true;
        }
    }
    return false;
}

bool pd_plot_staleness(PdPlotting *plotting, GError **error)
{
    const PdFindings *findings = plotting->findings;
    if (!plotting->is_asked_for && !may_be_stale(findings)) {
        return true;
    }
    PdFigure *figure =
        pd_plotting_figure(plotting, NULL, (PdAxis){"Staleness (updates)", .whole = true},
                           (PdAxis){.label = "Share of gradients (%)"});
    for (int c = 0; c < pd_length(findings->cases); c++) {
        g_autoptr(GArray) counts = pd_array_new(double);
        Histogram histogram = {.counts = counts};
        if (!fill(&histogram, pd_case_at(findings, c), (PdSink){.worker = count_staleness},
                  error)) {
            return false;
        }
        PdSeries *series = case_series(
            figure, findings, c, counts->len > MOST_SYMBOLS ? PD_MARK_LINE : PD_MARK_LINE_POINTS);
        for (guint i = 0; i < counts->len; i++) {
            pd_series_add(series, i, 100 * g_array_index(counts, double, i) / histogram.total);
        }
    }
    return true;
}

static bool add_waiting(const PdTrial *trial, GArray *shares, GError **error)
{
    json_auto_t *summary = pd_summary_read(trial->folder, error);
    const json_t *job = pd_summary_job(summary, trial->job);
    const json_t *workers = json_object_get(job, "workers");
    for (guint i = 0; i < json_array_size(workers); i++) {
        add_to_bin(shares, i,
                   pd_json_get(json_array_get(workers, i), "wait_s") / pd_json_get(job, "time_s"));
    }
    return summary != NULL;
}

bool pd_plot_waiting(PdPlotting *plotting, GError **error)
{
    const PdFindings *findings = plotting->findings;
    PdFigure *figure = pd_plotting_figure(plotting, NULL, (PdAxis){"Worker", .whole = true},
                                          (PdAxis){"Time spent waiting (%)", .from_zero = true});
    for (int c = 0; c < pd_length(findings->cases); c++) {
        const PdCase *of = pd_case_at(findings, c);
        g_autoptr(GArray) shares = pd_array_new(double);
        int runs = 0;
        for (int t = 0; t < pd_length(of->trials); t++) {
            if (pd_trial_at(of, t)->folder != NULL && ++runs > 0 &&
                !add_waiting(pd_trial_at(of, t), shares, error)) {
                return false;
            }
        }
        PdSeries *series = case_series(
            figure, findings, c, shares->len > MOST_SYMBOLS ? PD_MARK_LINE : PD_MARK_LINE_POINTS);
        for (guint i = 0; i < shares->len; i++) {
            pd_series_add(series, i, 100 * g_array_index(shares, double, i) / runs);
        }
    }
    return true;
}

/* Step times are counted in bins this far apart in their logarithm, from a nanosecond up. */
static const double BIN_WIDTH = 0.001;
static const double LEAST_S = 1e-9;

static void count_step(void *data, const PdStepRecord *record)
{
    Histogram *histogram = data;
    if (record->job == histogram->job) {
        double ratio = fmax((record->end_s - record->start_s) / LEAST_S, 1);
        add_to_bin(histogram->counts, (guint)lround(log(ratio) / BIN_WIDTH), 1);
        histogram->total++;
    }
}

static bool plot_step_times(PdPlotting *plotting, GError **error)
{
    const PdFindings *findings = plotting->findings;
    PdFigure *figure = pd_plotting_figure(plotting, NULL, (PdAxis){"Step time (s)", .log = true},
                                          (PdAxis){.label = "Steps at or below (%)"});
    for (int c = 0; c < pd_length(findings->cases); c++) {
        g_autoptr(GArray) counts = pd_array_new(double);
        Histogram histogram = {.counts = counts};
        if (!fill(&histogram, pd_case_at(findings, c), (PdSink){.step = count_step}, error)) {
            return false;
        }
        PdSeries *series = case_series(figure, findings, c, PD_MARK_STAIRS);
        double below = 0;
        for (guint i = 0; i < counts->len; i++) {
            double count = g_array_index(counts, double, i);
            if (count > 0 && below == 0) {
                pd_series_add(series, LEAST_S * exp(i * BIN_WIDTH), 0);
            }
            below += count;
            if (count > 0) {
                pd_series_add(series, LEAST_S * exp(i * BIN_WIDTH), 100 * below / histogram.total);
            }
        }
    }
    return true;
}

/* A run that fell short of the target counts among all, so its case's curve stays below 100%. */
static void plot_seeds(PdPlotting *plotting)
{
    const PdFindings *findings = plotting->findings;
    PdFigure *figure =
        pd_plotting_figure(plotting, NULL, (PdAxis){.label = pd_measure_label(plotting->y)},
                           (PdAxis){"Runs at or below (%)", .min = -4, .max = 104});
    for (int c = 0; c < pd_length(findings->cases); c++) {
        const PdCase *of = pd_case_at(findings, c);
        g_autoptr(GArray) values = pd_array_new(double);
        for (int t = 0; t < pd_length(of->trials); t++) {
            const PdTrial *trial = pd_trial_at(of, t);
            double value = trial->outcome.value[plotting->y];
            if (!isnan(value) && !(trial->fell_short && pd_measure_is_effort(plotting->y))) {
                g_array_append_val(values, value);
            }
        }
        g_array_sort(values, pd_compare_doubles);
        PdSeries *series = case_series(figure, findings, c, PD_MARK_STAIRS);
        for (guint i = 0; values->len > 0 && i <= values->len; i++) {
            pd_series_add(series, g_array_index(values, double, i > 0 ? i - 1 : 0),
                          100.0 * i / of->trials->len);
        }
    }
}

bool pd_plot_cdf(PdPlotting *plotting, GError **error)
{
    const PdCase *first = pd_case_at(plotting->findings, 0);
    if (plotting->request->y_column == NULL && pd_trial_at(first, 0)->folder != NULL) {
        return plot_step_times(plotting, error);
    }
    if (plotting->is_asked_for || first->trials->len > 1) {
        plot_seeds(plotting);
    }
    return true;
}
