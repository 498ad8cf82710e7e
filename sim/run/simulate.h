/* Runs a scenario and writes its folder. */
#pragma once

#include "formats/node.h"
#include "run/child.h"
#include "scenario/scenario.h"

typedef struct {
    const PdScenario *scenario;
    const PdNode *document; /* resolved by reading the scenario from it */
    const char *folder;     /* that exists, to write the run into; NULL for none */
} PdSimulation;

/* A PdWork for a PdSimulation. Returns the run's summary. */
json_t *pd_simulation_work(void *simulation, PdPulse *pulse, GError **error);

/* Runs it in a child and waits. `simulation.folder` need not exist, and appears when it is whole;
 * `force` lets it replace an earlier run. `label` is as for pd_child_call. */
json_t *pd_simulate(PdSimulation simulation, bool force, const char *label, GError **error);
