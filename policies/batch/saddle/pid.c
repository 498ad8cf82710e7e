/* A PID on each worker's error from the mean. Its output trims the worker's expected time. */
#include "batch/saddle/saddle.h"

/* Assumed. Anything larger is for the curve or a straggler's factor to explain. */
static const double largest_trim = 0.15;
static const double error_smoothing = 0.2;
/* The curve slowly learns what the integral holds, so the integral lets go as slowly. */
static const double leak = 0.01;

static double clamp(double value, double limit)
{
    return value > limit ? limit : value < -limit ? -limit : value;
}

static double beyond(double error, double band)
{
    return error - clamp(error, band);
}

void pid_observe(Saddle *self, int workers)
{
    const Options *options = &self->options;
    double mean = 0;
    for (int i = 0; i < workers; i++) {
        mean += self->worker[i].error / workers;
    }
    double chance = jitter_of(self) * sqrt(error_smoothing / (2 - error_smoothing));
    double band = fmax(options->dead_band / 2, (self->selection + 1) * chance);
    for (int i = 0; i < workers; i++) {
        Pid *pid = &self->worker[i].pid;
        double before = beyond(pid->error, band);
        pid->error +=
            error_smoothing * (clamp(self->worker[i].error - mean, largest_trim) - pid->error);
        double error = beyond(pid->error, band);
        /* Anti-windup: the integral alone never asks for more than the output can give. */
        pid->integral = clamp(pid->integral * (1 - leak) + options->ki * error, largest_trim);
        double output = clamp(options->kp * error + pid->integral + options->kd * (error - before),
                              largest_trim);
        self->alarmed |= fabs(output - pid->output) > options->dead_band / 2;
        pid->output = output;
    }
}
