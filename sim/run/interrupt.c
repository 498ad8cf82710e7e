#include "run/interrupt.h"

#include <sys/signalfd.h>
#include <unistd.h>

PdInterrupts pd_interrupts_hold(void)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    PdInterrupts interrupts;
    sigprocmask(SIG_BLOCK, &held, &interrupts.before);
    interrupts.descriptor = signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC);
    return interrupts;
}

void pd_interrupts_release(PdInterrupts *interrupts)
{
    close(interrupts->descriptor);
    sigprocmask(SIG_SETMASK, &interrupts->before, NULL);
}

bool pd_interrupts_take(PdInterrupts *interrupts)
{
    struct signalfd_siginfo signal;
    return read(interrupts->descriptor, &signal, sizeof signal) > 0;
}
