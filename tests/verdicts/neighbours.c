/* Streams and jobs load a host only while they can. nodes.yaml takes 1 s undisturbed, and 1.25 s
 * while its stream takes 2 GB/s of a bus of 10 GB/s. */
#include "contention/nodes.h"

/* A stream may have nine tenths of a link: here 0.9 GB/s. */
static void a_stream_slows_with_its_link(void)
{
    assert_time("--set 'disturbances=[{kind: slow-link, node: 0, factor: 100}]'", 10 / (10 - 0.9));
}

static void a_stream_stands_still_while_its_node_is_down(void)
{
    json_auto_t *run =
        run_nodes("--set gpus=[1] --set stop.steps=30 --set streams.0.for=1s "
                  "--set 'disturbances=[{kind: fail-node, node: 0, at: 0.5s, for: 1s}]'");
    assert_near(number_at(run, "stream_most_late_s"), 1, 1e-9);
    assert_near(number_at(run, "stream_bytes"), 2e9, 1e-9);
}

/* Each job wants half of the bus, so one alone leaves the stream room, and two do not. */
static void only_running_jobs_need_their_host(void)
{
    const char *halves =
        "--set platform.nodes.0.gpus=2 --set 'platform.nodes.0.interconnect=pcie4' "
        "--set host.bandwidth=5GB/s --set host.cores=1";
    g_autofree char *apart =
        g_strconcat(halves, " --set 'jobs=[{gpus: [0]}, {gpus: [1], start: 5s}]'", NULL);
    json_auto_t *run = run_nodes(apart);
    assert_near(number_at(run, "jobs.0.time_s"), 1, 1e-6);
    assert_near(number_at(run, "jobs.1.time_s"), 1, 1e-6);
    g_autofree char *together =
        g_strconcat(halves, " --set 'jobs=[{gpus: [0]}, {gpus: [1]}]'", NULL);
    json_auto_t *shared = run_nodes(together);
    assert_near(number_at(shared, "jobs.0.time_s"), 1.25, 1e-6);
    assert_near(number_at(shared, "jobs.0.alone_s"), 1, 1e-6);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(a_stream_slows_with_its_link);
    ADD_TEST(a_stream_stands_still_while_its_node_is_down);
    ADD_TEST(only_running_jobs_need_their_host);
    return g_test_run();
}
