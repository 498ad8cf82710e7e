#include "study/plot/kinds/window.h"

#include "base/quantity.h"
#include "formats/summary.h"
#include "formats/trace_reader.h"
#include "formats/yaml.h"

#include <math.h>
#include <string.h>

/* Workers are traced in steps 1, 1 + n, 1 + 2n and so on. */
static int64_t traced_every(const PdKeptRun *run)
{
    g_autofree char *path = g_build_filename(run->folder, "scenario.yaml", NULL);
    g_autoptr(PdNode) scenario = pd_yaml_read(path, NULL);
    const char *text = pd_node_get_text(pd_node_get(scenario, "traces"), "every");
    return text != NULL ? CLAMP(g_ascii_strtoll(text, NULL, 10), 1, G_MAXINT) : 1;
}

typedef struct {
    int job;
    double failure_s, move_s; /* the first of each */
    double at_s;
    int64_t step_at, steps;
    PdWindow *window;
} Search;

static void find_trouble(void *data, const PdEventRecord *record)
{
    Search *search = data;
    if (strcmp(record->kind, "fail") == 0) {
        search->failure_s = fmin(search->failure_s, record->time_s);
    } else if (strcmp(record->kind, "move") == 0) {
        search->move_s = fmin(search->move_s, record->time_s);
    }
}

static void find_step(void *data, const PdStepRecord *record)
{
    Search *search = data;
    if (record->job == search->job) {
        search->steps = MAX(search->steps, record->step);
        if (search->step_at == 0 && record->end_s > search->at_s) {
            search->step_at = record->step;
        }
    }
}

/* A step that was redone after a restart comes twice, and the window holds both. */
static void find_times(void *data, const PdStepRecord *record)
{
    Search *search = data;
    PdWindow *window = search->window;
    if (record->job == search->job && record->step >= window->first_step &&
        record->step <= window->last_step) {
        window->from_s = fmin(window->from_s, record->start_s);
        window->to_s = fmax(window->to_s, record->end_s);
    }
}

/* When the latest job is under way, if there are several. */
static double busiest_s(const json_t *summary)
{
    double latest_s = NAN;
    for (int job = 1; job < pd_summary_job_count(summary); job++) {
        latest_s = fmax(latest_s, pd_job_start_s(pd_summary_job(summary, job)));
    }
    return latest_s > 0 ? latest_s : NAN;
}

bool pd_window_choose(const PdPlotRequest *request, const PdKeptRun *run, int usual_steps,
                      PdWindow *window, GError **error)
{
    Search search = {run->job, NAN, NAN, .window = window};
    *window = (PdWindow){.from_s = NAN, .to_s = NAN};
    if (!pd_traces_replay(run->folder, &(PdSink){.event = find_trouble, .data = &search}, error)) {
        return false;
    }
    search.at_s = !isnan(request->at_s)      ? request->at_s
                  : !isnan(search.failure_s) ? search.failure_s
                  : !isnan(search.move_s)    ? search.move_s
                                             : busiest_s(run->summary);
    if (!pd_traces_replay(run->folder, &(PdSink){.step = find_step, .data = &search}, error)) {
        return false;
    }
    if (request->from_step > search.steps || (!isnan(request->at_s) && search.step_at == 0)) {
        const json_t *job = pd_summary_job(run->summary, run->job);
        return pd_refuse(
            error, "%s ends after step %" G_GINT64_FORMAT ", at %s; start the window before that",
            run->folder, search.steps,
            pd_quantity_text(pd_job_start_s(job) + pd_json_get(job, "time_s"), PD_SECONDS).text);
    }
    int64_t every = traced_every(run);
    int64_t steps = request->steps > 0 ? request->steps : every > 1 ? 1 : usual_steps;
    int64_t first = request->from_step > 0 ? request->from_step : search.step_at;
    if (request->from_step == 0 && isnan(request->at_s)) {
        first = first > 0 ? first - steps / 3 : search.steps / 2;
        first = MAX(1, MIN(first, search.steps - steps + 1));
    }
    window->first_step = MIN(first - (first - 1) % every, search.steps);
    window->last_step = MIN(window->first_step + steps - 1, search.steps);
    return pd_traces_replay(run->folder, &(PdSink){.step = find_times, .data = &search}, error);
}

PdRoster pd_roster_new(const PdKeptRun *run)
{
    int jobs = pd_summary_job_count(run->summary);
    PdRoster roster = {jobs, pd_new(int, jobs + 1), .has_gaps = traced_every(run) > 1};
    for (int job = 0; job < jobs; job++) {
        const json_t *workers = json_object_get(pd_summary_job(run->summary, job), "workers");
        roster.first[job + 1] = roster.first[job] + (int)json_array_size(workers);
    }
    roster.ended_s = pd_new(double, roster.first[jobs]);
    for (int job = 0; job < jobs; job++) {
        for (int place = roster.first[job]; place < roster.first[job + 1]; place++) {
            roster.ended_s[place] = pd_job_start_s(pd_summary_job(run->summary, job));
        }
    }
    return roster;
}

void pd_roster_clear(PdRoster *roster)
{
    g_free(roster->first);
    g_free(roster->ended_s);
}

int pd_roster_place(const PdRoster *roster, int job, int worker)
{
    bool is_known = job >= 0 && job < roster->jobs && worker >= 0 &&
                    worker < roster->first[job + 1] - roster->first[job];
    return is_known ? roster->first[job] + worker : -1;
}

void pd_roster_spells(PdRoster *roster, int place, const PdWorkerRecord *record,
                      PdSpell spells[PD_SPELLS])
{
    double held_s = roster->has_gaps
                        ? 0
                        : fmin(fmax(record->start_s - roster->ended_s[place], 0), record->wait_s);
    static const char *const activities[PD_SPELLS] = {"waiting", "compute", "communication",
                                                      "waiting", "communication"};
    const double lengths_s[PD_SPELLS] = {held_s, record->compute_s, record->push_s,
                                         record->wait_s - held_s, record->comm_s - record->push_s};
    double now_s = record->start_s - held_s;
    for (int i = 0; i < PD_SPELLS; i++) {
        /* Traces are written to the nanosecond, and less than a few is only their rounding. */
        double length_s = lengths_s[i];
        spells[i] = (PdSpell){activities[i], now_s, length_s > 5e-8 ? now_s + length_s : now_s};
        now_s += length_s;
    }
    roster->ended_s[place] = now_s;
}
