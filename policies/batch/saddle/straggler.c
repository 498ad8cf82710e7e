/* Finds stragglers by a z-score on their EWMA-smoothed times, against their own history. */
#include "batch/saddle/saddle.h"

/* Assumed. Smaller changes of speed are left to the PID. */
static const double least_effect = 0.1;
enum {
    LONGEST_EVIDENCE = 50
};

static bool has_jumped(const Saddle *self, const Episode *episode, double doubt)
{
    const Options *options = &self->options;
    double variance =
        self->jitter_variance * options->alpha / (2 - options->alpha) + doubt * doubt / 16;
    /* With more workers, more chances of a false alarm. */
    double threshold = hypot(options->z, self->selection) * sqrt(variance);
    return fabs(episode->error) > fmax(threshold, least_effect * options->alpha);
}

static void end_episode(Worker *worker, const PdBatchView *view, int index, const char *kind)
{
    view->host->event(view->host, kind, index, worker->episode.factor);
    worker->episode = (Episode){.factor = 1};
}

bool straggler_observe(Saddle *self, const PdBatchView *view, int worker, double ratio,
                       double doubt)
{
    Worker *own = &self->worker[worker];
    Episode *episode = &own->episode;
    double error = log(ratio / episode->factor);
    episode->error += self->options.alpha * (error - episode->error);
    if (fabs(error) > least_effect && has_jumped(self, episode, episode->steps > 0 ? 0 : doubt)) {
        if (episode->steps == 0) {
            view->host->event(view->host, ratio > 1 ? "straggler" : "faster", worker, ratio);
        }
        *episode = (Episode){ratio, 0, episode->steps + 1, 1};
        own->pid = (Pid){0};
        self->alarmed = true;
        return true;
    }
    if (episode->steps == 0) {
        /* The curve learns from a batch that it had not seen, which explains that error. */
        episode->error = doubt > jitter_of(self) ? 0 : episode->error;
        return false;
    }
    episode->steps++;
    /* The factor also holds the curve's error, which is another one at another batch. */
    episode->evidence =
        self->steps_seen == 0 ? 1 : (int)fmin(episode->evidence + 1, LONGEST_EVIDENCE);
    episode->factor *= exp(error / episode->evidence);
    if (fabs(log(episode->factor)) < least_effect / 2) {
        end_episode(own, view, worker, "recovered");
    } else if (episode->steps > self->options.patience) {
        learnt_rescale(&own->learnt, episode->factor);
        end_episode(own, view, worker, "absorbed");
    }
    return true;
}
