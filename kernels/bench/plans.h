/* The schedules' plans for a GPU, which are built on the host and so need none. */
#pragma once

#include "kernels/error.h"

/* Prints Markdown tables of the plans' figures for an H100. */
bool bench_plans(pk_error *error);
