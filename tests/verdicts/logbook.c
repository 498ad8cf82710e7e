/* A thinned course keeps the promise of its tolerance. */
#include "cases.h"

#include "base/random.h"
#include "train/logbook.h"

enum {
    STEPS = 20000
};

static void a_steady_job_needs_two_milestones(void)
{
    PdLogbook logbook = pd_logbook_new(pd_course_new(PD_BY_SAMPLES, "samples", NAN));
    for (int step = 1; step <= STEPS; step++) {
        pd_logbook_add(&logbook, (PdMilestone){.progress = 32 * step, .time_s = 0.1 * step});
    }
    g_auto(PdCourse) course = logbook.course;
    g_assert_cmpuint(course.milestones->len, ==, 2);
    assert_near(pd_course_at_progress(&course, 32 * 77).time_s, 7.7, 1e-9);
}

static void every_step_lies_within_the_tolerance(void)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        PdRandom random = {seed, PD_DRAW_TEST, 0, 0};
        PdLogbook logbook = pd_logbook_new(pd_course_new(PD_BY_GAIN, "curve", NAN));
        g_autofree PdMilestone *truth = g_new0(PdMilestone, STEPS + 1);
        double pace = 1;
        for (int step = 1; step <= STEPS; step++) {
            pace = pd_random_below(&random, 3000) == 0 ? 5 * pd_random_uniform(&random) : pace;
            double outage_s = pd_random_below(&random, 5000) == 0 ? 1000 : 0;
            truth[step].progress = truth[step - 1].progress + 1 + step / 1000.0;
            truth[step].time_s =
                truth[step - 1].time_s + outage_s + pace * pd_random_factor(&random, 0.1);
            pd_logbook_add(&logbook, truth[step]);
        }
        g_auto(PdCourse) course = logbook.course;
        g_assert_cmpuint(course.milestones->len, <=, 64);
        /* These courses are rough: an outage may be as long as all the steps before it. */
        g_assert_cmpfloat(course.tolerance, <, 0.05);
        for (int step = 1; step <= STEPS; step++) {
            assert_near(pd_course_at_progress(&course, truth[step].progress).time_s,
                        truth[step].time_s, course.tolerance);
        }
        g_assert_cmpfloat(pd_course_furthest(&course).time_s, ==, truth[STEPS].time_s);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(a_steady_job_needs_two_milestones);
    ADD_TEST(every_step_lies_within_the_tolerance);
    return g_test_run();
}
