/* Finds rings through GPUs that are cabled to each other, so that together they fill the cables. */
#pragma once

enum {
    MOST_CABLED = 16,
    MOST_CYCLES = 12
};

typedef struct {
    int gpus;
    double bandwidth[MOST_CABLED][MOST_CABLED]; /* 0 where there is no cable */
} Cabling;

typedef struct {
    int count; /* 0 if no ring runs over cables alone */
    int order[MOST_CYCLES][MOST_CABLED];
} Cycles;

Cycles find_cycles(const Cabling *cabling);
