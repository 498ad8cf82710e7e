/* Saves a job's state, and goes back to it. */
#include "train/job.h"

/* A job that has met both since its last checkpoint is taken never to reach the next. */
enum {
    MOST_RESTARTS = 100,
    MOST_STEPS_LOST = 200000
};

double pd_job_checkpoint_pause_s(PdJob *job)
{
    const PdRecoverySpec *recovery = &job->spec->recovery;
    PdCheckpoint *checkpoint = &job->checkpoint;
    if (recovery->checkpoint_every_s == 0 || checkpoint->is_being_saved ||
        checkpoint->work_s < recovery->checkpoint_every_s * (1 - 1e-9)) {
        return 0;
    }
    checkpoint->is_being_saved = true;
    pd_job_record_event(job, "checkpoint", -1, recovery->checkpoint_s);
    return recovery->checkpoint_s;
}

static bool can_fail(const PdScenario *scenario)
{
    for (guint i = 0; i < scenario->disturbances->len; i++) {
        if (pd_is_failure(g_array_index(scenario->disturbances, PdDisturbance, i).kind)) {
            return true;
        }
    }
    return false;
}

void pd_job_save_checkpoint(PdJob *job)
{
    if (job->checkpoint.learner != NULL) {
        job->checkpoint.learner->class->free(job->checkpoint.learner);
    }
    bool keeps_learner = job->learner != NULL && can_fail(job->world->scenario);
    job->result.checkpoints += job->checkpoint.is_being_saved;
    job->checkpoint =
        (PdCheckpoint){.step = job->step,
                       .samples = job->result.samples,
                       .learner = keeps_learner ? job->learner->class->copy(job->learner) : NULL};
}

/* A job with a time limit ends anyway. */
static void give_up_if_hopeless(PdJob *job)
{
    const PdCheckpoint *checkpoint = &job->checkpoint;
    if (checkpoint->restarts < MOST_RESTARTS || checkpoint->steps_lost < MOST_STEPS_LOST ||
        job->spec->stop.time_s > 0) {
        return;
    }
    pd_fail(pd_world_error(job->world),
            "%s never gets further: failures have sent it back to step %" G_GINT64_FORMAT
            " %d times; it needs %s, as in recovery: {checkpoint_every: 1min}",
            job->spec->name, checkpoint->step, checkpoint->restarts,
            job->spec->recovery.checkpoint_every_s > 0 ? "more frequent checkpoints"
                                                       : "checkpoints");
}

void pd_job_restart(PdJob *job)
{
    PdCheckpoint *checkpoint = &job->checkpoint;
    pd_job_record_event(job, "restart", -1, (double)(job->step - checkpoint->step));
    job->result.restarts++;
    checkpoint->restarts++;
    checkpoint->steps_lost += job->step - checkpoint->step;
    give_up_if_hopeless(job);
    pd_job_roll_back(job);
}

void pd_job_roll_back(PdJob *job)
{
    PdCheckpoint *checkpoint = &job->checkpoint;
    job->result.lost_samples += job->result.samples - checkpoint->samples;
    job->result.lost_s += checkpoint->work_s;
    job->result.samples = checkpoint->samples;
    job->step = checkpoint->step;
    checkpoint->work_s = 0;
    if (job->learner != NULL) {
        g_assert(checkpoint->learner != NULL);
        job->learner->class->free(job->learner);
        job->learner = checkpoint->learner->class->copy(checkpoint->learner);
    }
}
