/* Exports, loaded by SimGrid and Graphviz themselves. */
#include "inspect.h"

#include <simgrid/actor.h>
#include <simgrid/comm.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/mailbox.h>

static const char cluster[] =
    "name: 'a <b> & \"c\" --'\n"
    "nodes:\n"
    "  - {count: 4, gpus: 2, gpu: 'x\\\"<', interconnect: {bandwidth: 100GB/s, latency: 1us},\n"
    "     nic: {bandwidth: 10GB/s, latency: 2us}}\n"
    "fabric: {kind: fat-tree, radix: 4}\n";

static void send_a_gigabyte(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
    sg_mailbox_put(sg_mailbox_by_name("box"), "payload", 1000000000);
}

static void receive(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
    sg_mailbox_get(sg_mailbox_by_name("box"));
}

/* SimGrid allows one engine a process. */
static void check_in_simgrid(int nodes, int radix)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
        g_test_trap_assert_passed();
        return;
    }
    write_file("c.yaml", "%s", cluster);
    paddock_ok("platform c.yaml --set nodes.0.count=%d --set fabric.radix=%d --out c.xml", nodes,
               radix);
    simgrid_init(&(int){1}, (char *[]){"test", NULL});
    simgrid_load_platform("c.xml");
    g_assert_cmpuint(sg_host_count(), ==, 3 * (size_t)nodes);
    g_autofree char *last = g_strdup_printf("node%d.gpu1", nodes - 1);
    sg_actor_create("sender", sg_host_by_name("node0.gpu0"), send_a_gigabyte, 0, NULL);
    sg_actor_create("receiver", sg_host_by_name(last), receive, 0, NULL);
    simgrid_run();
    /* Four cables: to the leaf, the spine, the other leaf, and the NIC. */
    assert_near(simgrid_get_clock(), 4 * 2e-6 + 1e9 / 10e9, 1e-7);
}

static void simgrid_times_a_transfer_over_paddocks_routes(void)
{
    check_in_simgrid(4, 4);
}

static void simgrid_finds_the_routes_of_a_large_platform(void)
{
    check_in_simgrid(64, 16);
}

static char *drawn(const char *arguments)
{
    paddock_ok("platform c.yaml --out c.dot --force %s", arguments);
    char *plain = NULL;
    int status = 0;
    g_assert_true(g_spawn_command_line_sync("dot -Tplain c.dot", &plain, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    return plain;
}

static guint count_lines(const char *text, const char *start)
{
    g_auto(GStrv) pieces = g_strsplit(text, start, -1);
    return g_strv_length(pieces) - 1;
}

static void graphviz_draws_each_cable_once_and_closes_many_nodes(void)
{
    write_file("c.yaml", "%s", cluster);
    g_autofree char *open = drawn("--set nodes.0.count=2 --set fabric=switch");
    /* In a node: two GPUs, a host, a NIC, a bridge and an NVSwitch, with seven cables. */
    g_assert_cmpuint(count_lines(open, "\nnode "), ==, 2 * 6 + 1);
    g_assert_cmpuint(count_lines(open, "\nedge "), ==, 14);
    g_autofree char *closed = drawn("--set nodes.0.count=20 --set fabric=switch");
    g_assert_cmpuint(count_lines(closed, "\nnode "), ==, 20 + 1);
    paddock_fails(2, "*.xml or .dot*", "platform c.yaml --out c.png");
    paddock_fails(2, "*exists already*", "platform c.yaml --out c.dot");
}

/* Runs a program that must succeed, and returns what it prints. */
static char *output_of(const char *command)
{
    char *out = NULL;
    int status = 0;
    g_assert_true(g_spawn_command_line_sync(command, &out, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    return out;
}

static void characters_that_xml_lacks_are_spelt_out(void)
{
    write_file("odd.yaml", "%s",
               "name: \"bell\\a\"\n"
               "gpus: [{name: a, type: \"x\\x01\\uFFFE\\uFFFF\\t<\\u00E9\"}, b]\n"
               "links: [{between: [a, b], bandwidth: 1GB/s}]\n");
    paddock_ok("platform odd.yaml --out odd.xml");
    g_autofree char *type =
        output_of("xmllint --nonet --xpath 'string(//host/prop/@value)' odd.xml");
    g_assert_cmpstr(g_strchomp(type), ==, "xU+0001U+FFFEU+FFFF\t<\u00E9");

    paddock_ok("platform odd.yaml --out odd.dot");
    g_free(output_of("dot -Tsvg odd.dot -o odd.svg"));
    g_autofree char *text = output_of("xmllint --nonet --xpath 'string(/)' odd.svg");
    g_assert_true(g_pattern_match_simple("*bellU+0007*xU+0001U+FFFE*", text));

    paddock_ok("synth odd.yaml --size 1MiB --out 'odd\a<.json'");
    paddock_ok("export msccl 'odd\a<.json' --out program.xml");
    g_free(output_of("xmllint --nonet --noout program.xml"));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(simgrid_times_a_transfer_over_paddocks_routes);
    ADD_TEST(simgrid_finds_the_routes_of_a_large_platform);
    ADD_TEST(graphviz_draws_each_cable_once_and_closes_many_nodes);
    ADD_TEST(characters_that_xml_lacks_are_spelt_out);
    return g_test_run();
}
