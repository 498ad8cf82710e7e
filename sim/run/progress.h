/* A progress bar on standard error. It shows only on a terminal, and only for work that lasts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *label; /* NULL if nothing is to be shown */
    gint64 start_us, drawn_us;
} PdProgress;

PdProgress pd_progress_start(const char *label);

/* Redraws it, with an estimate of the time left. `note` may be empty. */
void pd_progress_show(PdProgress *progress, double fraction, const char *note);

/* Wipes it from the screen. */
void pd_progress_clear(PdProgress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PdProgress, pd_progress_clear)
