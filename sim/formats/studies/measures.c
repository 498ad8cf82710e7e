#include "formats/studies/measures.h"

#include "formats/studies/prices.h"
#include "formats/summary.h"

#include <math.h>
#include <string.h>

const char *const pd_measure_names[PD_MEASURES + 1] = {
    "time_s",    "steps", "samples",   "metric", "reached", "rebalances",
    "gpu_hours", "cost",  "compute_s", "comm_s", "wait_s"};

static void add(json_t *sums, const char *key, double value)
{
    double before = json_number_value(json_object_get(sums, key));
    json_object_set_new(sums, key, pd_json_number(before + value));
}

static void add_workers(json_t *measures, const json_t *job, size_t workers_in_all)
{
    const json_t *workers = json_object_get(job, "workers");
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const json_t *worker = json_array_get(workers, i);
        add(json_object_get(measures, "hours_by_type"), pd_json_get_text(worker, "type"),
            pd_json_get(job, "time_s") / 3600);
        for (PdMeasure part = PD_COMPUTE_S; part <= PD_WAIT_S; part++) {
            const char *name = pd_measure_names[part];
            add(measures, name, pd_json_get(worker, name) / (double)workers_in_all);
        }
    }
}

json_t *pd_measures_of_summary(const json_t *summary)
{
    static const PdMeasure counts[] = {PD_STEPS, PD_SAMPLES, PD_REBALANCES};
    json_t *measures = json_pack("{sf so s{}}", "time_s", pd_json_get(summary, "time_s"), "metric",
                                 pd_json_number(pd_json_get(pd_summary_job(summary, 0), "metric")),
                                 "hours_by_type");
    size_t workers = 0;
    double reached = NAN;
    for (int j = 0; j < pd_summary_job_count(summary); j++) {
        workers += json_array_size(json_object_get(pd_summary_job(summary, j), "workers"));
    }
    for (int j = 0; j < pd_summary_job_count(summary); j++) {
        const json_t *job = pd_summary_job(summary, j);
        for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
            add(measures, pd_measure_names[counts[i]],
                pd_json_get(job, pd_measure_names[counts[i]]));
        }
        if (!isnan(pd_json_get(job, "target"))) {
            reached = fmin(reached, json_is_true(json_object_get(job, "reached")));
        }
        if (strcmp(pd_json_get_text(job, "ended_by"), "diverged") == 0) {
            json_object_set_new(measures, "diverged", json_true());
        }
        add_workers(measures, job, workers);
    }
    json_object_set_new(measures, "reached", pd_json_number(reached));
    return measures;
}

json_t *pd_measures_of_failure(const char *message)
{
    g_autofree char *one_line = g_strdelimit(g_utf8_make_valid(message, -1), "\r\n", ' ');
    return json_pack("{ss}", "failure", one_line);
}

PdOutcome pd_measures_outcome(const json_t *measures, const PdNode *prices)
{
    PdOutcome outcome = {
        .failure = g_intern_string(json_string_value(json_object_get(measures, "failure"))),
        .diverged = json_is_true(json_object_get(measures, "diverged"))};
    for (PdMeasure measure = 0; measure < PD_MEASURES; measure++) {
        outcome.value[measure] = pd_json_get(measures, pd_measure_names[measure]);
    }
    if (outcome.failure == NULL) {
        const char *type = NULL;
        json_t *hours = NULL;
        outcome.value[PD_GPU_HOURS] = outcome.value[PD_COST] = 0;
        json_object_foreach(json_object_get(measures, "hours_by_type"), type, hours)
        {
            outcome.value[PD_GPU_HOURS] += json_number_value(hours);
            outcome.value[PD_COST] += json_number_value(hours) * pd_price(prices, type);
        }
    }
    return outcome;
}
