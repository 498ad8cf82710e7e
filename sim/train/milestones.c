/* Tells a job's logbook how far the job has got, and what that took. */
#include "train/job.h"

#include <math.h>

PdLogbook pd_job_open_logbook(const PdJobSpec *spec, double target)
{
    const PdLearnerSpec *learner = &spec->workload->learner;
    if (learner->kind == PD_LEARNER_NONE) {
        return pd_logbook_new(pd_course_new(PD_BY_SAMPLES, "samples", target));
    }
    if (pd_learner_is_real(learner)) {
        return pd_logbook_new(pd_course_new(PD_BY_METRIC, learner->metric_name, target));
    }
    /* Gain means the same wherever it is turned into a metric by the same curve. */
    const PdCurve *curve = learner->noise.metric;
    g_autofree char *checksum = g_compute_checksum_for_data(
        G_CHECKSUM_MD5, (const guchar *)curve->data, curve->len * sizeof(PdPoint));
    g_autofree char *subject = g_strdup_printf("curve %.8s", checksum);
    return pd_logbook_new(pd_course_new(PD_BY_GAIN, subject, target));
}

static double progress_of(const PdJob *job)
{
    const PdLearnerSpec *spec = &job->spec->workload->learner;
    switch (job->logbook.course.yardstick) {
    case PD_BY_GAIN:
        return job->learner->summed_gain * spec->base_batch;
    case PD_BY_METRIC:
        return spec->lower_is_better ? -job->learner->metric : job->learner->metric;
    default:
        return job->result.samples;
    }
}

static PdMilestone milestone_now(const PdJob *job)
{
    PdMilestone now = {.progress = progress_of(job),
                       .time_s = pd_now(job->world) - job->spec->start_s,
                       .steps = (double)job->step,
                       .samples = job->result.samples};
    int workers = pd_length(job->spec->gpus);
    for (int id = 0; id < workers; id++) {
        pd_worker_add_accounts(&job->workers[id], now.spent_s);
    }
    for (PdAccount account = 0; account < PD_ACCOUNTS; account++) {
        now.spent_s[account] /= workers;
    }
    return now;
}

void pd_job_note_target(PdJob *job)
{
    PdCourse *course = &job->logbook.course;
    if (job->result.reached && !course->reached) {
        course->reached = true;
        course->at_target = milestone_now(job);
    }
}

bool pd_job_has_fresh_metric(const PdJob *job)
{
    return job->learner != NULL && job->learner->evaluations != job->recorded_evaluations;
}

void pd_job_note_step(PdJob *job)
{
    bool has_news = job->logbook.course.yardstick != PD_BY_METRIC || pd_job_has_fresh_metric(job);
    if (has_news && job->result.ended_by == NULL) {
        pd_logbook_add(&job->logbook, milestone_now(job));
    }
}

void pd_job_note_end(PdJob *job, bool metric_was_due)
{
    PdCourse *course = &job->logbook.course;
    course->end = milestone_now(job);
    PdMilestone last = course->end;
    /* A run that goes on is not evaluated here, so this metric would favour stopping early. */
    if (course->yardstick == PD_BY_METRIC && !metric_was_due) {
        last.progress = NAN;
    }
    pd_logbook_add(&job->logbook, last);
}
