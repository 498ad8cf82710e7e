#include "train/batching.h"

#include "train/disturber.h"
#include "train/job.h"

#include <math.h>
#include <string.h>

/* An observation on its way to the policy. Its arrays follow it in memory. */
typedef struct {
    PdObservation seen;
    double made_s;
    double compute_s[];
} Report;

struct PdBatching {
    PdBatchTruth truth; /* first, so that its functions find the rest */
    PdJob *job;
    PdInstance *policy;
    PdBatchView view;
    PdPassCurve *curves;
    uint64_t link_state;
    int *proposal;
    GQueue reports;
    bool started;
};

static double true_step_s(const PdBatchTruth *truth, const int *batch)
{
    PdExchange *exchange = ((const PdBatching *)truth)->job->exchange;
    return exchange->class->step_s(exchange, truth->curve, batch);
}

static double true_gain(const PdBatchTruth *truth, int global)
{
    const PdLearner *learner = ((const PdBatching *)truth)->job->learner;
    return learner != NULL && learner->class->gain != NULL ? learner->class->gain(learner, global)
                                                           : NAN;
}

PdBatching *pd_batching_new(PdJob *job, int global)
{
    int workers = job->members;
    int *max_batch = pd_new(int, workers);
    PdPassCurve *curves = pd_new(PdPassCurve, workers);
    for (int i = 0; i < workers; i++) {
        curves[i] = job->member[i]->model->curve;
        max_batch[i] = curves[i].max_batch;
        job->batch[i] = global / workers + (i < global % workers);
    }

    PdBatching *self = g_new(PdBatching, 1);
    *self = (PdBatching){
        .truth = {.curve = curves, .step_s = true_step_s, .gain = true_gain},
        .job = job,
        .policy = pd_job_start_policy(job, &job->spec->batch),
        .view = {.workers = workers,
                 .id = job->id,
                 .max_batch = max_batch,
                 .global = global,
                 .min_global = pd_job_min_global(job->spec, workers),
                 .max_global = pd_job_max_global(job->spec),
                 .base_batch = job->spec->base_batch,
                 .batch = job->batch},
        .curves = curves,
        .proposal = pd_new(int, workers),
    };
    self->view.host = &self->policy->host;
    self->view.truth = (self->policy->policy->flags & PD_CLAIRVOYANT) != 0 ? &self->truth : NULL;
    return self;
}

void pd_batching_free(PdBatching *batching)
{
    pd_instance_free(batching->policy);
    g_queue_clear_full(&batching->reports, g_free);
    g_free((void *)batching->view.max_batch);
    g_free(batching->curves);
    g_free(batching->proposal);
    g_free(batching);
}

void pd_batching_observe(PdBatching *batching)
{
    PdJob *job = batching->job;
    double slowest_s = 0;
    for (int i = 0; i < job->members; i++) {
        slowest_s = MAX(slowest_s, job->member[i]->computed_s);
    }
    job->last_comm_s = fmax(0, pd_now(job->world) - job->step_resume_s - slowest_s);
    if (batching->policy->hooks.batch.observe == NULL) {
        return;
    }
    size_t workers = (size_t)job->members;
    Report *report = g_malloc(sizeof(Report) + workers * (sizeof(double) + sizeof(int)));
    int *batch = (int *)(report->compute_s + workers);
    double noise = job->spec->observe.noise;
    PdRandom random = {(uint32_t)job->world->scenario->seed, PD_DRAW_OBSERVATION, 0, 0};

    for (size_t i = 0; i < workers; i++) {
        const PdWorker *worker = job->member[i];
        double compute_s = worker->computed_s;
        random.entity = (uint64_t)worker->gpu;
        random.index = (uint64_t)job->step;
        report->compute_s[i] = noise > 0 ? compute_s * pd_random_factor(&random, noise) : compute_s;
        batch[i] = worker->batch;
    }
    report->made_s = pd_now(job->world);
    random.entity = UINT64_MAX - (uint64_t)job->index;
    report->seen = (PdObservation){
        .step = job->step,
        .batch = batch,
        .compute_s = report->compute_s,
        .comm_s = job->last_comm_s * pd_random_factor(&random, noise),
        .grad_sqr = job->learner != NULL ? job->learner->grad_sqr : NAN,
        .grad_var = job->learner != NULL ? job->learner->grad_var : NAN,
    };
    g_queue_push_tail(&batching->reports, report);
}

static void reveal_truth(PdBatching *self)
{
    const PdJob *job = self->job;
    uint64_t link_state = pd_engine_link_state(job->world->engine);
    bool changed = link_state != self->link_state;
    self->link_state = link_state;
    for (int i = 0; i < job->members; i++) {
        const PdWorker *worker = job->member[i];
        /* A stopped GPU is shown as very slow, so that splits stay finite. */
        double slowdown = fmin(worker->slowdown, 1e6) *
                          pd_disturber_traced(job->world->disturber, worker->gpu, job->step);
        changed |= slowdown != self->curves[i].slowdown;
        self->curves[i].slowdown = slowdown;
    }
    self->truth.speed_revision += changed;
    self->truth.gain_revision = job->learner != NULL ? job->learner->gain_revision : 0;
}

static bool has_arrived(const PdBatching *self, const Report *report)
{
    const PdObserveSpec *observe = &self->job->spec->observe;
    return report != NULL && report->seen.step + observe->delay_steps <= self->job->step &&
           report->made_s + observe->delay_s <= self->view.now_s;
}

static bool consult_policy(PdBatching *self, GError **error)
{
    const PdBatchHooks *hooks = &self->policy->hooks.batch;
    void *state = pd_instance_enter(self->policy);
    if (!self->started && hooks->start != NULL) {
        hooks->start(state, &self->view);
    }
    self->started = true;
    while (self->policy->error == NULL && has_arrived(self, g_queue_peek_head(&self->reports))) {
        g_autofree Report *report = g_queue_pop_head(&self->reports);
        hooks->observe(state, &self->view, &report->seen);
    }
    if (self->policy->error == NULL) {
        hooks->decide(state, &self->view, &(PdBatchDecision){self->proposal});
    }
    return pd_instance_leave(self->policy, error);
}

static bool check_proposal(const PdBatching *self, GError **error)
{
    const PdBatchView *view = &self->view;
    int64_t global = 0;
    for (int i = 0; i < view->workers; i++) {
        if (self->proposal[i] < 1) {
            return pd_instance_blame(self->policy, view->step + 1, error,
                                     "worker %d has a batch of %d; each needs at least 1",
                                     view->id[i], self->proposal[i]);
        }
        global += self->proposal[i];
    }
    if (global < view->min_global || global > view->max_global) {
        return pd_instance_blame(self->policy, view->step + 1, error,
                                 "the global batch is %" G_GINT64_FORMAT "; it must be %d to %d",
                                 global, view->min_global, view->max_global);
    }
    return true;
}

double pd_batching_decide(PdBatching *batching)
{
    PdJob *job = batching->job;
    PdBatchView *view = &batching->view;
    PdInstance *policy = batching->policy;
    size_t size = (size_t)view->workers * sizeof(int);
    view->step = job->step;
    view->now_s = pd_now(job->world);
    view->epoch = pd_job_epoch(job);
    if (view->truth != NULL) {
        reveal_truth(batching);
    }
    memcpy(batching->proposal, job->batch, size);
    if (!consult_policy(batching, pd_world_error(job->world))) {
        return 0;
    }
    const PdControlCosts *costs = &job->world->scenario->platform->control;
    double cost_s = pd_instance_take_charge_s(policy);
    bool is_under_way = job->step > job->formed_step;
    if (policy->hooks.batch.observe != NULL && is_under_way) {
        cost_s += costs->decide_s + view->workers * costs->per_worker_s;
    }
    if (memcmp(batching->proposal, job->batch, size) != 0 &&
        check_proposal(batching, pd_world_error(job->world))) {
        memcpy(job->batch, batching->proposal, size);
        job->result.rebalances += is_under_way;
        cost_s += is_under_way ? costs->reconfigure_s : 0;
    }
    return view->truth != NULL ? 0 : cost_s;
}
