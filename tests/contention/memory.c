/* The bus, cache, cores and fabric under streams, against closed forms. */
#include "contention/nodes.h"

#include <string.h>

static void a_full_bus_loses_what_the_stream_takes(void)
{
    assert_time("", 10.0 / (10 - 2));
    assert_time("--set fidelity=exact", 10.0 / (10 - 2));
    assert_time("--set streams=[]", 1);
}

static void a_bus_with_room_loses_nothing(void)
{
    assert_time("--set host.bandwidth=8GB/s", 1);
    assert_time("--set host.bandwidth=9GB/s", 9.0 / 8);
}

static void a_greedy_stream_gets_half_of_the_bus(void)
{
    json_auto_t *run = run_nodes("--set streams.0.rate=8GB/s --set streams.0.for=0.5s");
    /* Its 4 GB take 0.8 s at 5 GB/s, in which 0.4 s of work is done. */
    assert_near(number_at(run, "time_s"), 0.8 + 0.6, 1e-6);
    assert_near(number_at(run, "stream_most_late_s"), 0.3, 1e-6);
    assert_near(number_at(run, "stream_bytes"), 4e9, 1e-6);
}

static void only_the_hosts_share_of_a_step_slows(void)
{
    assert_time("--set host.share=40%", 0.6 + 0.4 * 1.25);
}

static void a_nodes_workers_share_its_bus(void)
{
    assert_time("--set platform.nodes.0.gpus=2 --set host.bandwidth=4.5GB/s "
                "--set 'platform.nodes.0.interconnect={bandwidth: 1TB/s}'",
                2 * 4.5 / 8);
}

static void an_onload_nic_takes_time_from_a_busy_core(void)
{
    assert_time(ONLOAD, 1 / (1 - 2.0 / 4));
    assert_time(ONLOAD "--set host.cores=3", 1);
}

static void an_onload_nic_evicts_the_cache(void)
{
    /* 2 GB/s for 2 ms hold 4 of the 10 MB, so memory traffic grows by 3 x 0.4. */
    const char *more = ONLOAD "--set host.cores=1 --set platform.host.dwell=2ms "
                              "--set host.reuse=3 --set host.memory_bound=50%";
    g_autofree char *large = g_strconcat(more, " --set host.working_set=20MB", NULL);
    g_autofree char *small = g_strconcat(more, " --set host.working_set=6MB", NULL);
    assert_time(large, 1 + 0.5 * 3 * 0.4);
    assert_time(small, 1);
}

static void gradients_are_staged_without_gpudirect(void)
{
    const char *more = "--set workload.gradient=100MB --set host.share=0 --set streams=[] "
                       "--set 'platform.nodes.0.nic={bandwidth: 1GB/s}'";
    g_autofree char *staged = g_strconcat(more, " --set platform.host.gpudirect=false", NULL);
    assert_time(more, 10 * (0.1 + 0.1));
    assert_time(staged, 10 * (0.1 + 0.1 + 2 * 0.1 / 2));
}

static void staging_has_the_bus_that_streams_leave(void)
{
    /* Beside the stream's 2 GB/s, 8 GB/s carry each staged byte twice. The ring takes 1 ms. */
    json_auto_t *run =
        run_nodes("--set workload.gradient=100MB --set platform.host.gpudirect=false "
                  "--set platform.host.copy=100GB/s");
    assert_near(number_at(run, "workers.0.compute_s"), 10 * (0.125 + 2 * 0.1 / (8 / 2.0)), 1e-6);
}

static void a_stream_takes_its_rate_from_the_fabric(void)
{
    const char *more = "--set workload.gradient=300MB --set host.share=0 "
                       "--set 'platform.nodes.0.nic={bandwidth: 5GB/s}'";
    g_autofree char *exact = g_strconcat(more, " --set fidelity=exact", NULL);
    assert_time(more, 10 * (0.1 + 0.3 / (5 - 2)));
    assert_time(exact, 10 * (0.1 + 0.3 / (5 - 2)));
}

static void a_burst_that_starts_within_a_collective_slows_it(void)
{
    const char *more = "--set workload.gradient=300MB --set host.share=0 --set streams.0.at=130ms "
                       "--set 'platform.nodes.0.nic={bandwidth: 5GB/s}' --set stop.steps=1";
    assert_time(more, 0.13 + 0.15 / (5 - 2));
}

static void streams_to_one_peer_share_its_link_and_load_its_memory(void)
{
    /* Three ask 6 GB/s of a link that gives them 90% of 5, so node 3 has 5.5 GB/s of its bus. */
    json_auto_t *run = run_nodes("--set platform.nodes.0.count=4 "
                                 "--set 'platform.nodes.0.nic={bandwidth: 5GB/s}' --set "
                                 "'streams=[{kind: checkpoint, peer: 3, rate: 2GB/s, for: inf}]'");
    assert_near(number_at(run, "time_s"), 10 / 5.5, 1e-6);
    assert_near(number_at(run, "stream_bytes"), 4.5e9 * 10 / 5.5, 1e-6);
}

static void periodic_bursts_take_the_nodes_in_turn(void)
{
    paddock_ok("run '%s' --out turns --set platform.nodes.0.count=3 --set "
               "'streams=[{kind: analytics, placement: periodic, for: 100ms, every: 300ms}]'",
               source_path("tests/contention/nodes.yaml"));
    g_autofree char *events = read_file("turns/events.csv");
    g_assert_true(g_pattern_match_simple(
        "*0.3*stream*node1 analytics*0.6*stream*node2 analytics*0.9*stream*node0 analytics*",
        events));
}

/* Each second, a barrier goes at full speed if none of n nodes is hit, and otherwise at half. */
static void a_barrier_feels_any_random_hit(void)
{
    json_auto_t *run = run_nodes(
        "--set platform.nodes.0.count=16 --set workload.compute.any.fixed=25ms "
        "--set 'stop={time: 10000s}' --set "
        "'streams=[{kind: staging, rate: 5GB/s, for: 1s, placement: random, fraction: 5%}]'");
    double spared = pow(1 - 0.05, 16);
    double slowdown = number_at(run, "time_s") / (number_at(run, "steps") * 0.025);
    g_test_message("slowdown %.4f, expected %.4f", slowdown, 1 / (spared + (1 - spared) / 2));
    assert_near(slowdown, 1 / (spared + (1 - spared) / 2), 0.01);
    assert_near(number_at(run, "mean_node_slowdown"), 1.05, 0.002);
}

static void random_bursts_hit_distinct_nodes_and_follow_the_seed(void)
{
    const char *stream = "--set platform.nodes.0.count=4 --set 'streams=[{kind: staging, rate: "
                         "5GB/s, for: 100ms, placement: random, count: 3}]'";
    assert_near(nodes_figure("mean_node_slowdown", stream), (3 * 2 + 1) / 4.0, 1e-6);
    g_autofree char *other = g_strconcat(stream, " --seed 2", NULL);
    double first_s = nodes_figure("workers.0.compute_s", stream);
    g_assert_cmpfloat(nodes_figure("workers.0.compute_s", stream), ==, first_s);
    g_assert_cmpfloat(nodes_figure("workers.0.compute_s", other), !=, first_s);
}

static void each_job_has_its_own_memory_intensity(void)
{
    json_auto_t *run = run_nodes("--set streams.0.nodes=0-1 --set 'jobs=[{gpus: [0]}, "
                                 "{gpus: [1], host: {like: stream, share: 40%}}]'");
    assert_near(number_at(run, "jobs.0.time_s"), 1.25, 1e-6);
    assert_near(number_at(run, "jobs.1.time_s"), 0.6 + 0.4 * 1.25, 1e-6);
}

static void a_parameter_server_shares_its_nodes_bus(void)
{
    /* The one worker does not use its host, and the server takes 40 ms for its push. */
    assert_time("--set gpus=[1] --set host.share=0 --set allreduce=null "
                "--set 'servers={at: [0], update: 40ms}'",
                10 * (0.1 + 0.04 * 10 / (10 - 2)));
}

static void bad_blocks_say_where_and_why(void)
{
    static const char *const cases[][2] = {
        {"streams.0.nodes=2", "*nodes: '2' is too large; it must be 0 to 1*"},
        {"streams.0.nodes=[0, 0-1]", "*node 0 is listed twice*"},
        {"streams.0.nodes=[]", "*no node to hit*"},
        {"streams.0.kind=chekpoint", "*unknown kind of stream*did you mean 'checkpoint'*"},
        {"streams.0.kind=null", "*nodes.yaml:*needs 'kind'*"},
        {"streams.0.rate=2", "*rate:*"},
        {"streams.0.peer=0", "*both the peer and a target*"},
        {"streams.0.every=1s", "*does not fit into 'every'*"},
        {"streams.0.fraction=1%", "*needs 'placement: random'*"},
        {"streams.0.count=1", "*a fixed stream hits all*"},
        {"streams=[{kind: staging, placement: random, count: 3}]", "*more than the stream*2*"},
        {"platform.host=onlod", "*unknown kind of host*did you mean 'onload'*"},
        {"platform.host.memry=1GB/s", "*did you mean 'memory'*"},
        {"host.share=120%", "*share:*too large*"},
        {"host=[stream]", "*'host'*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *quoted = g_shell_quote(cases[i][0]);
        g_autofree char *more = g_strconcat("--set ", quoted, NULL);
        nodes_fail(2, cases[i][1], more);
    }
}

static void assumed_presets_are_named_in_warnings(void)
{
    g_auto(Outcome) outcome =
        paddock("run demo --set stop.steps=2 --set 'streams=[{kind: checkpoint}]'");
    g_assert_cmpint(outcome.status, ==, 0);
    g_assert_nonnull(strstr(outcome.err, "'gpu-server' is assumed"));
    g_assert_nonnull(strstr(outcome.err, "intensity of 'cifar10' is assumed"));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(a_full_bus_loses_what_the_stream_takes);
    ADD_TEST(a_bus_with_room_loses_nothing);
    ADD_TEST(a_greedy_stream_gets_half_of_the_bus);
    ADD_TEST(only_the_hosts_share_of_a_step_slows);
    ADD_TEST(a_nodes_workers_share_its_bus);
    ADD_TEST(an_onload_nic_takes_time_from_a_busy_core);
    ADD_TEST(an_onload_nic_evicts_the_cache);
    ADD_TEST(gradients_are_staged_without_gpudirect);
    ADD_TEST(staging_has_the_bus_that_streams_leave);
    ADD_TEST(a_stream_takes_its_rate_from_the_fabric);
    ADD_TEST(a_burst_that_starts_within_a_collective_slows_it);
    ADD_TEST(streams_to_one_peer_share_its_link_and_load_its_memory);
    ADD_TEST(periodic_bursts_take_the_nodes_in_turn);
    ADD_TEST(a_barrier_feels_any_random_hit);
    ADD_TEST(random_bursts_hit_distinct_nodes_and_follow_the_seed);
    ADD_TEST(each_job_has_its_own_memory_intensity);
    ADD_TEST(a_parameter_server_shares_its_nodes_bus);
    ADD_TEST(bad_blocks_say_where_and_why);
    ADD_TEST(assumed_presets_are_named_in_warnings);
    return g_test_run();
}
