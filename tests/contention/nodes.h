/* Runs nodes.yaml with further arguments. */
#pragma once

#include "support/program.h"

/* An onload NIC, and a workload that leaves the bus alone. */
#define ONLOAD "--set platform.host.nic=onload --set host.bandwidth=0 "

static inline json_t *run_nodes(const char *more)
{
    return paddock_json("run '%s' %s", source_path("tests/contention/nodes.yaml"), more);
}

static inline double nodes_figure(const char *name, const char *more)
{
    json_auto_t *run = run_nodes(more);
    return number_at(run, name);
}

#define assert_time(more, expected_s) assert_near(nodes_figure("time_s", more), expected_s, 1e-6)

static inline void nodes_fail(int status, const char *pattern, const char *more)
{
    paddock_fails(status, pattern, "run '%s' %s", source_path("tests/contention/nodes.yaml"), more);
}
