/* A whole run on one line a job: when each trained, and what befell it and the cluster. */
#include "formats/summary.h"
#include "formats/trace_reader.h"
#include "study/plot/kinds/kinds.h"
#include "study/plot/thin.h"

#include <math.h>
#include <string.h>

typedef struct {
    PdEventMarks *marks;
    int jobs;
    bool has_failure;
} Reading;

static void find_failure(void *data, const PdEventRecord *record)
{
    Reading *reading = data;
    reading->has_failure |= strcmp(record->kind, "fail") == 0;
}

/* A controller's own events belong to the batch figure. */
static void on_event(void *data, const PdEventRecord *record)
{
    static const char *const shown[] = {"fail",   "recover", "checkpoint", "restart",
                                        "resize", "stream",  "remedy",     NULL};
    Reading *reading = data;
    if (record->job < 0 || (record->job < reading->jobs && g_strv_contains(shown, record->kind))) {
        pd_event_marks_add(reading->marks, record->kind, record->job, record->time_s);
    }
}

bool pd_plot_jobs(PdPlotting *plotting, const PdKeptRun *run, GError **error)
{
    Reading reading = {.jobs = pd_summary_job_count(run->summary)};
    if (!pd_traces_replay(run->folder, &(PdSink){.event = find_failure, .data = &reading}, error)) {
        return false;
    }
    if (!plotting->is_asked_for && reading.jobs == 1 && !reading.has_failure) {
        return true;
    }
    PdFigure *figure = pd_plotting_figure(plotting, run->label,
                                          (PdAxis){"Time (s)", .from_zero = true}, (PdAxis){0});
    PdSeries *running = pd_figure_series(figure, "running", PD_MARK_SPANS);
    double last_s = 0;
    for (int index = 0; index < reading.jobs; index++) {
        const json_t *job = pd_summary_job(run->summary, index);
        const char *name = pd_json_get_text(job, reading.jobs > 1 ? "name" : "workload");
        double end_s = pd_job_start_s(job) + pd_json_get(job, "time_s");
        pd_series_add_span(running, pd_figure_row(figure, name), pd_job_start_s(job), end_s);
        last_s = fmax(last_s, end_s);
    }
    g_auto(PdEventMarks) marks = pd_event_marks_new(figure, 0, last_s);
    reading.marks = &marks;
    return pd_traces_replay(run->folder, &(PdSink){.event = on_event, .data = &reading}, error);
}
