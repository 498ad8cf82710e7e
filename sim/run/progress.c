#include "run/progress.h"

#include <stdio.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 24,
    REDRAW_US = 90000
};

PdProgress pd_progress_start(const char *label)
{
    return (PdProgress){isatty(STDERR_FILENO) ? label : NULL, g_get_monotonic_time(), 0};
}

void pd_progress_show(PdProgress *progress, double fraction, const char *note)
{
    gint64 now_us = g_get_monotonic_time();
    if (progress->label == NULL ||
        now_us - MAX(progress->start_us, progress->drawn_us) < REDRAW_US) {
        return;
    }
    progress->drawn_us = now_us;
    fraction = fraction > 0 ? MIN(fraction, 1) : 0;
    g_autofree char *bar = g_strnfill((gsize)(fraction * BAR_WIDTH), '#');
    fprintf(stderr, "\r%.16s [%-*s] %3.0f%%", progress->label, BAR_WIDTH, bar, 100 * fraction);
    if (fraction > 0) {
        double spent_s = (double)(now_us - progress->start_us) / G_USEC_PER_SEC;
        fprintf(stderr, " %.0f s left", spent_s * (1 - fraction) / fraction);
    }
    fprintf(stderr, " %.20s\033[K", note);
}

void pd_progress_clear(PdProgress *progress)
{
    if (progress->drawn_us != 0) {
        fputs("\r\033[K", stderr);
        progress->drawn_us = 0;
    }
}
