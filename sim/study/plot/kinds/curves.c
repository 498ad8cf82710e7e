/* Accuracy and loss as training goes on: the mean over seeds, in a band from least to most. */
#include "formats/summary.h"
#include "formats/trace_reader.h"
#include "study/plot/kinds/kinds.h"
#include "study/plot/thin.h"

#include <math.h>

typedef struct {
    bool of_loss, by_samples;
} Course;

typedef struct {
    Course course;
    int job;
    double start_s;
    PdSlices slices;
    double last_x, last_y;
} Reading;

typedef struct {
    double x, y;
} Point;

static void on_step(void *data, const PdStepRecord *record)
{
    Reading *reading = data;
    double y = reading->course.of_loss ? record->loss : record->metric;
    if (record->job == reading->job && !isnan(y)) {
        reading->last_x =
            reading->course.by_samples ? record->samples : record->end_s - reading->start_s;
        reading->last_y = y;
        pd_slices_add(&reading->slices, reading->last_x, y);
    }
}

/* What the runs' summaries say about the y axis. */
typedef struct {
    const char *metric_name; /* interned */
    double target, end_x;
    int runs;
} Goal;

static void add_goal(Goal *goal, const json_t *job)
{
    const char *name = g_intern_string(pd_json_get_text(job, "metric_name"));
    double target = pd_json_get(job, "target");
    bool is_first = goal->runs++ == 0;
    goal->metric_name = is_first || goal->metric_name == name ? name : "";
    goal->target = is_first || goal->target == target ? target : NAN;
}

/* Adds the trial's thinned curve, if it has one. */
static bool read_curve(const PdTrial *trial, Course course, GPtrArray *curves, Goal *goal,
                       GError **error)
{
    json_auto_t *summary = pd_summary_read(trial->folder, error);
    const json_t *job = pd_summary_job(summary, trial->job);
    Reading reading = {course, trial->job, pd_job_start_s(job),
                       .slices.to_x = pd_json_get(job, course.by_samples ? "samples" : "time_s")};
    if (summary == NULL ||
        !pd_traces_replay(trial->folder, &(PdSink){.step = on_step, .data = &reading}, error)) {
        return false;
    }
    g_autoptr(GArray) curve = pd_array_new(Point);
    for (const PdSlice *slice = reading.slices.slice; slice < reading.slices.slice + PD_SLICES;
         slice++) {
        if (slice->count > 0) {
            Point mean = {slice->x_sum / slice->count, slice->y_sum / slice->count};
            g_array_append_val(curve, mean);
        }
    }
    if (curve->len == 0) {
        return true;
    }
    /* The metric must be seen to end where it did, but one batch's loss is only noise. */
    if (!course.of_loss) {
        g_array_index(curve, Point, curve->len - 1) = (Point){reading.last_x, reading.last_y};
    }
    add_goal(goal, job);
    goal->end_x = fmax(goal->end_x, reading.last_x);
    g_ptr_array_add(curves, g_steal_pointer(&curve));
    return true;
}

/* A curve keeps its last value after its end. */
static double value_at(const GArray *curve, double x)
{
    const Point *point = &g_array_index(curve, Point, 0);
    for (guint i = 1; i < curve->len; i++, point++) {
        if (x < point[1].x) {
            return point->y +
                   fmax(0, x - point->x) / (point[1].x - point->x) * (point[1].y - point->y);
        }
    }
    return point->y;
}

static void add_band(PdSeries *series, const GPtrArray *curves)
{
    double from_x = 0;
    double to_x = 0;
    for (guint i = 0; i < curves->len; i++) {
        const GArray *curve = curves->pdata[i];
        from_x = fmax(from_x, g_array_index(curve, Point, 0).x);
        to_x = fmax(to_x, g_array_index(curve, Point, curve->len - 1).x);
    }
    for (int k = 0; k <= PD_SLICES; k++) {
        double x = from_x + (to_x - from_x) * k / PD_SLICES;
        double sum = 0;
        double low = INFINITY;
        double high = -INFINITY;
        for (guint i = 0; i < curves->len; i++) {
            double y = value_at(curves->pdata[i], x);
            sum += y;
            low = fmin(low, y);
            high = fmax(high, y);
        }
        pd_series_add_range(series, x, sum / curves->len, low, high);
    }
}

static void add_case(PdSeries *series, const GPtrArray *curves)
{
    if (curves->len > 1) {
        add_band(series, curves);
        return;
    }
    const GArray *curve = curves->len > 0 ? curves->pdata[0] : NULL;
    for (guint i = 0; curve != NULL && i < curve->len; i++) {
        pd_series_add(series, g_array_index(curve, Point, i).x, g_array_index(curve, Point, i).y);
    }
}

static bool plot_course(PdPlotting *plotting, Course course, GError **error)
{
    const PdFindings *findings = plotting->findings;
    PdAxis x = {course.by_samples ? "Samples" : "Time (s)", .from_zero = true};
    PdFigure *figure =
        pd_plotting_figure(plotting, NULL, x, (PdAxis){"Loss", .log = course.of_loss});
    Goal goal = {.metric_name = ""};
    for (int c = 0; c < pd_length(findings->cases); c++) {
        const PdCase *of = pd_case_at(findings, c);
        g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        for (int t = 0; t < pd_length(of->trials); t++) {
            if (pd_trial_at(of, t)->folder != NULL &&
                !read_curve(pd_trial_at(of, t), course, curves, &goal, error)) {
                return false;
            }
        }
        g_autofree char *label = pd_case_label(findings, of, -1);
        add_case(pd_figure_series(figure, label, PD_MARK_LINE), curves);
    }
    if (!course.of_loss && goal.runs > 0) {
        g_autofree char *name = g_strdup(*goal.metric_name != '\0' ? goal.metric_name : "metric");
        *name = g_ascii_toupper(*name);
        pd_figure_set_y_label(figure, name);
        pd_figure_add_level(figure, "target", goal.target, 0, goal.end_x);
    }
    return true;
}

bool pd_plot_accuracy(PdPlotting *plotting, GError **error)
{
    return plot_course(plotting, (Course){0}, error);
}

bool pd_plot_loss(PdPlotting *plotting, GError **error)
{
    return plot_course(plotting, (Course){.of_loss = true}, error);
}

bool pd_plot_loss_by_samples(PdPlotting *plotting, GError **error)
{
    return plot_course(plotting, (Course){.of_loss = true, .by_samples = true}, error);
}
