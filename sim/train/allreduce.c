/* Gradient exchange by allreduce. Each bucket starts when its last rank has filled it and the
 * bucket before it is done. */
#include "train/collective.h"
#include "train/job.h"

#include <math.h>

typedef struct {
    PdExchange exchange;
    PdJob *job;
    PdCollectives *collectives;
    PdGradient *gradients;
    int started, computed; /* workers, in this step */
    int bucket;            /* the next to finish */
    bool reducing;
    double reducing_since_s;
    PdTimer bucket_full;
} Allreduce;

static const PdBucket *bucket_at(const Allreduce *self, int index)
{
    return &g_array_index(self->job->spec->workload->buckets, PdBucket, index);
}

static int bucket_count(const Allreduce *self)
{
    return pd_length(self->job->spec->workload->buckets);
}

/* The share of a pass that is still to do when a bucket is full. */
static double share_after(const Allreduce *self, int bucket)
{
    return self->job->spec->workload->backward * (1 - bucket_at(self, bucket)->ready);
}

/* One timer stands for all workers, as only the last of them matters. */
static void await_bucket(Allreduce *self)
{
    const PdJob *job = self->job;
    if (self->started < job->members || self->reducing || self->bucket == bucket_count(self)) {
        return;
    }
    double share = share_after(self, self->bucket);
    double full_s = 0;
    for (int i = 0; i < job->members; i++) {
        const PdWorker *worker = job->member[i];
        double own_s = pd_worker_time_with_left(worker, share * worker->last_pass_s);
        full_s = MAX(full_s, own_s);
    }
    pd_engine_set_timer(job->world->engine, &self->bucket_full, full_s);
}

static void on_bucket_full(void *data)
{
    Allreduce *self = data;
    self->reducing = true;
    self->reducing_since_s = pd_now(self->job->world);
    pd_collectives_start(self->collectives, bucket_at(self, self->bucket)->bytes);
}

static void finish_if_done(Allreduce *self)
{
    PdJob *job = self->job;
    if (self->computed < job->members || self->bucket < bucket_count(self)) {
        return;
    }
    self->started = 0;
    self->computed = 0;
    self->bucket = 0;
    for (int i = 0; i < job->members; i++) {
        self->gradients[i] = (PdGradient){.samples = job->member[i]->batch, .weight = 1};
    }
    pd_job_apply(job, self->gradients, job->members);
    pd_job_release(job, job->member, job->members);
}

static void on_reduced(void *data)
{
    Allreduce *self = data;
    const PdJob *job = self->job;
    const PdSink *sink = job->world->sink;
    if (sink->collective != NULL) {
        PdCollectiveRecord record = {job->index,
                                     job->step + 1,
                                     self->bucket,
                                     bucket_at(self, self->bucket)->bytes,
                                     self->reducing_since_s,
                                     pd_now(job->world)};
        sink->collective(sink->data, &record);
    }
    self->reducing = false;
    self->bucket++;
    await_bucket(self);
    finish_if_done(self);
}

static void admit(PdExchange *exchange, PdWorker *worker)
{
    Allreduce *self = (Allreduce *)exchange;
    pd_job_start_worker(self->job, worker);
    self->started++;
    await_bucket(self);
}

static void computed(PdExchange *exchange, PdWorker *worker)
{
    (void)worker;
    Allreduce *self = (Allreduce *)exchange;
    const PdJob *job = self->job;
    if (++self->computed == job->members) {
        for (int i = 0; i < job->members; i++) {
            pd_worker_switch(job->member[i], PD_RECEIVING);
        }
        finish_if_done(self);
    }
}

static void speed_changed(PdExchange *exchange)
{
    await_bucket((Allreduce *)exchange);
}

static double control(PdExchange *exchange)
{
    return pd_collectives_control(((Allreduce *)exchange)->collectives);
}

static double step_s(PdExchange *exchange, const PdPassCurve *curves, const int *batch)
{
    Allreduce *self = (Allreduce *)exchange;
    int buckets = bucket_count(self);
    g_autofree double *full_s = pd_new(double, buckets);
    double slowest_s = 0;
    for (int i = 0; i < self->job->members; i++) {
        double compute_s = pd_compute_s(&curves[i], batch[i]);
        double pass_s = compute_s / pd_passes(&curves[i], batch[i]);
        compute_s += self->job->member[i]->model->update_s;
        slowest_s = fmax(slowest_s, compute_s);
        for (int k = 0; k < buckets; k++) {
            full_s[k] = fmax(full_s[k], compute_s - share_after(self, k) * pass_s);
        }
    }
    double end_s = 0;
    for (int k = 0; k < buckets; k++) {
        end_s = fmax(end_s, full_s[k]) +
                pd_collectives_duration(self->collectives, bucket_at(self, k)->bytes);
    }
    return fmax(end_s, slowest_s);
}

static const PdRouter *routes(PdExchange *exchange)
{
    Allreduce *self = (Allreduce *)exchange;
    for (int k = 0; k < bucket_count(self); k++) {
        pd_collectives_plan(self->collectives, bucket_at(self, k)->bytes);
    }
    return pd_collectives_router(self->collectives);
}

static void free_exchange(PdExchange *exchange)
{
    Allreduce *self = (Allreduce *)exchange;
    pd_engine_cancel_timer(self->job->world->engine, &self->bucket_full);
    pd_collectives_free(self->collectives);
    g_free(self->gradients);
    g_free(self);
}

PdExchange *pd_allreduce_exchange_new(PdJob *job)
{
    static const PdExchangeClass class = {admit,  computed, speed_changed, control,
                                          step_s, routes,   free_exchange};
    Allreduce *self = g_new(Allreduce, 1);
    *self = (Allreduce){.exchange = {&class},
                        .job = job,
                        .collectives = pd_collectives_new(job, on_reduced, self),
                        .gradients = pd_new(PdGradient, job->members),
                        .bucket_full = {.fire = on_bucket_full, .data = self}};
    return &self->exchange;
}
