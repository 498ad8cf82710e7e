#include "train/lockstep.h"

#include "train/disturber.h"

#include <math.h>

/* A change that is due now may not have happened yet; the timer then goes behind it. */
static void await_change(PdLockstep *self)
{
    double change_s = pd_disturber_steady_until(self->world->disturber);
    pd_engine_set_timer(self->world->engine, &self->timer, fmin(self->end_s, change_s));
}

static void on_timer(void *data)
{
    PdLockstep *self = data;
    double now_s = pd_now(self->world);
    if (now_s >= self->end_s) {
        self->done(self->data);
        return;
    }
    /* A link that is down breaks the team, which cancels the collective. */
    double whole_s = self->duration_s(self->data);
    if (whole_s != self->whole_s && isfinite(whole_s)) {
        self->end_s = now_s + (self->end_s - now_s) * whole_s / self->whole_s;
        self->whole_s = whole_s;
    }
    await_change(self);
}

void pd_lockstep_start(PdLockstep *lockstep)
{
    lockstep->timer = (PdTimer){.fire = on_timer, .data = lockstep};
    lockstep->whole_s = lockstep->duration_s(lockstep->data);
    lockstep->end_s = pd_now(lockstep->world) + lockstep->whole_s;
    await_change(lockstep);
}

void pd_lockstep_cancel(PdLockstep *lockstep)
{
    pd_engine_cancel_timer(lockstep->world->engine, &lockstep->timer);
}
