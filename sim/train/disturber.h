/* Plays a scenario's disturbances: it starts and ends their episodes in the world's conditions. */
#pragma once

#include "train/world.h"

PdDisturber *pd_disturber_new(PdWorld *world);
void pd_disturber_free(PdDisturber *disturber);

/* The further slowdown that traces give to one of a GPU's iterations. */
double pd_disturber_traced(const PdDisturber *disturber, int gpu, int64_t iteration);

/* No link changes before this time. */
double pd_disturber_steady_until(const PdDisturber *disturber);
