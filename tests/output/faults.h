/* How a test tells faults.so, which it preloads into the program, what is to go wrong. */
#pragma once

#include <stdatomic.h>

/* Names a file that holds a FaultPlan. The program and its children all map it. */
#define FAULT_PLAN "FAULT_PLAN"

typedef enum {
    FAULT_ONCE,    /* that write fails */
    FAULT_LASTING, /* so do all after it */
    FAULT_KILL,    /* the program is killed before it */
    FAULT_KINDS
} FaultKind;

typedef struct {
    int at; /* the write that goes wrong, from 1; or 0 for none */
    FaultKind kind;
    atomic_int writes; /* so far */
} FaultPlan;
