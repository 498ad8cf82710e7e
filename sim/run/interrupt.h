/* Holds back Ctrl-C and SIGTERM, so that a waiting process can end in good order. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

typedef struct {
    int descriptor; /* readable when one has come */
    sigset_t before;
} PdInterrupts;

PdInterrupts pd_interrupts_hold(void);
void pd_interrupts_release(PdInterrupts *interrupts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PdInterrupts, pd_interrupts_release)

/* Whether one has come since the last call. It never waits. */
bool pd_interrupts_take(PdInterrupts *interrupts);
