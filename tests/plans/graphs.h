/* Writes small platforms for the tests of plans. */
#pragma once

#include "support/program.h"

/* `edges` is like "0-1 1>2 2-3:4": a cable, a one-way link, and a cable of 4 GB/s rather than 1.
 * Every latency is 1 us. */
void write_edges(const char *path, int gpus, const char *edges);

/* The same for a square mesh, or a torus. */
void write_mesh(const char *path, int side, bool wraps);
