/* The default agrees with `fidelity: exact` while a ring's bottleneck moves. */
#include "support/files.h"
#include "support/program.h"

static void a_ring_waits_for_each_slow_edge_in_turn(void)
{
    const char *const placements[] = {"periodic", "random"};
    for (size_t i = 0; i < G_N_ELEMENTS(placements); i++) {
        g_autofree char *words = g_strdup_printf(
            "run '%s' --set streams.0.placement=%s",
            source_path("tests/faults/cases/ring-moving-bottleneck.yaml"), placements[i]);
        json_auto_t *fast = paddock_json("%s", words);
        json_auto_t *exact = paddock_json("%s --set fidelity=exact", words);
        assert_near(number_at(fast, "time_s"), number_at(exact, "time_s"), 0.03);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(a_ring_waits_for_each_slow_edge_in_turn);
    return g_test_run();
}
