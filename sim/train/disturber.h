/* Plays a scenario's disturbances. Slowdowns that overlap multiply. */
#pragma once

#include "train/world.h"

PdDisturber *pd_disturber_new(PdWorld *world);
void pd_disturber_free(PdDisturber *disturber);

/* A GPU's slowdown now, and the further one that traces give to one of its iterations. */
double pd_disturber_slowdown(const PdDisturber *disturber, int gpu);
double pd_disturber_traced(const PdDisturber *disturber, int gpu, int64_t iteration);

/* A lasting slowdown of a GPU by its host, and the bytes a second that streams take from a link.
 * Each replaces the one before. Streams leave a link a tenth of its bandwidth at least. */
void pd_disturber_set_host_slowdown(PdDisturber *disturber, int gpu, double slowdown);
void pd_disturber_set_stream_load(PdDisturber *disturber, int link, double bandwidth);

/* A link is also down while either of its ends is. */
bool pd_disturber_vertex_is_down(const PdDisturber *disturber, int vertex);
bool pd_disturber_link_is_down(const PdDisturber *disturber, int link);

/* No link changes before this time. */
double pd_disturber_steady_until(const PdDisturber *disturber);
