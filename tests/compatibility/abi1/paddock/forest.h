/* The random forest that learns slowdown from performance counters. The `predict` module exports
 * these tools as `paddock_forest`, so that nothing else links XGBoost. */
#ifndef PADDOCK_FOREST_H
#define PADDOCK_FOREST_H

#include <paddock/contention.h>

typedef struct PdForest PdForest;

typedef struct PdForestFault {
    char text[512];
} PdForestFault;

/* A function that returns NULL or false has written why into `fault`. */
typedef struct PdForestTools {
    /* `simulated` labels where the samples came from. */
    PdForest *(*train)(const PdCounterSamples *samples, bool simulated, int trees,
                       PdForestFault *fault);
    PdForest *(*load)(const char *path, PdForestFault *fault);
    bool (*save)(const PdForest *forest, const char *path, PdForestFault *fault);
    void (*free)(PdForest *forest);

    bool (*is_simulated)(const PdForest *forest);
    /* Writes a slowdown for each row. The samples need the forest's counters, in any order. */
    bool (*predict)(const PdForest *forest, const PdCounterSamples *samples, double *slowdown,
                    PdForestFault *fault);
    /* Writes each counter's share of the error that splits removed, in the order of training. */
    bool (*importance)(const PdForest *forest, double *share, PdForestFault *fault);
} PdForestTools;

#endif
