/* The user's locale changes no result. */
#include "support/files.h"
#include "support/program.h"

#include <locale.h>
#include <stdio.h>

/* Turkish has a decimal comma, and its capital of i is not I. */
static const char turkish[] = "tr_TR.ISO-8859-9";

static bool make_locale(void)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *command = g_strconcat("localedef -i tr_TR -f ISO-8859-9 ./", turkish, NULL);
    int status = 0;
    if (!g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) || status != 0) {
        return false;
    }
    g_setenv("LOCPATH", here, TRUE);
    g_assert_nonnull(setlocale(LC_NUMERIC, turkish));
    g_assert_cmpstr(localeconv()->decimal_point, ==, ",");
    setlocale(LC_NUMERIC, "C");
    return true;
}

/* Leaves what each command prints and writes in a folder of the locale's name. */
static void work_in(const char *locale)
{
    static const char *const commands[] = {
        "run scenario.yaml --set JITTER=2.5% --out out/run",
        "plot out/run --kind timeline --format svg --out out/plots",
        "sweep study.yaml -j 1 --out out/sweep",
        "allreduce cluster.yaml --sizes 1.5MiB",
        "import stragglers times.csv --out out/trace.yaml",
    };
    g_setenv("LC_ALL", locale, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(Outcome) outcome = paddock("%s", commands[i]);
        g_assert_cmpint(outcome.status, ==, 0);
        g_autofree char *path = g_strdup_printf("out/%zu.txt", i);
        write_file(path, "%s", outcome.out);
    }
    g_autofree char *kept = g_strconcat("in-", locale, NULL);
    g_assert_cmpint(rename("out", kept), ==, 0);
}

static void every_output_is_the_same_in_turkish(void)
{
    if (!make_locale()) {
        g_test_fail_printf("this test needs the package locales, which ./dev test installs");
        return;
    }
    copy_tree(source_path("tests/compatibility/v1"), ".");
    write_file("times.csv", "STEP,RANK,COMPUTE_S\n0,0,1.5\n0,1,2.25\n");
    work_in("C");
    work_in(turkish);
    g_autofree char *command = g_strconcat("diff -r in-C in-", turkish, NULL);
    g_autofree char *differences = NULL;
    int status = 0;
    g_assert_true(g_spawn_command_line_sync(command, &differences, NULL, &status, NULL));
    g_assert_cmpstr(differences, ==, "");
    g_assert_cmpint(status, ==, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(every_output_is_the_same_in_turkish);
    return g_test_run();
}
