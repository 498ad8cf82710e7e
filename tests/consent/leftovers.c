/* Nothing that an external policy starts outlives its run, however the run ends. */
#include "support/program.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_US = 5000,
    MOST_POLLS = 6000, /* only a hang reaches this */
    CHILDREN = 3
};

#define SCENARIO                                                                                   \
    "{platform: mixed-16, workload: cifar10, allreduce: ring, stop: {steps: 2}, "                  \
    "batch: {policy: external, interpreter: sh, program: launcher.sh}}"
#define RUN "run '" SCENARIO "'"
#define SWEEP "sweep '{scenario: " SCENARIO "}' --out swept --force"

/* The launcher starts three children that never read their input and ignore polite signals: a
 * plain one, one in a session of its own, and an orphan. Once they are up, it does `then`. */
static void write_launcher(const char *then)
{
    unlink("children");
    write_file("child.sh", "trap '' HUP INT TERM; echo $$ >>starting; exec sleep 600\n");
    write_file("launcher.sh",
               "exec 2>/dev/null; : >starting\n"
               "sh child.sh & setsid sh child.sh & (sh child.sh &)\n"
               "until [ \"$(wc -l <starting)\" -eq %d ]; do sleep 0.01; done\n"
               "mv starting children\n%s\n",
               CHILDREN, then);
}

static void assert_children_end(void)
{
    g_autofree char *text = read_file("children");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, CHILDREN);
    int polls = 0;
    for (char **line = lines; *line != NULL; line++) {
        pid_t child = (pid_t)g_ascii_strtoll(*line, NULL, 10);
        for (; kill(child, 0) == 0 && polls < MOST_POLLS; polls++) {
            g_usleep(POLL_US);
        }
        if (polls == MOST_POLLS) {
            g_test_fail_printf("process %d lives on", child);
            kill(child, SIGKILL);
        }
    }
}

/* A process group of its own stands for a terminal's foreground job. */
static void become_job(void *data)
{
    (void)data;
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL);
}

static GPid start_and_await_children(const char *words)
{
    g_autofree char *program = g_shell_quote(built_path("paddock"));
    g_autofree char *line = g_strjoin(" ", program, words, NULL);
    g_auto(GStrv) argv = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    GPid pid = 0;
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    g_assert_true(g_spawn_async(NULL, argv, NULL, flags, become_job, NULL, &pid, NULL));
    for (int polls = 0; !g_file_test("children", G_FILE_TEST_EXISTS); polls++) {
        g_assert_cmpint(polls, <, MOST_POLLS);
        g_usleep(POLL_US);
    }
    return pid;
}

/* `run` gives a simulation some seconds to stop by itself, unless Ctrl-C is pressed again. */
static void signal_until_it_ends(pid_t target, int signal, GPid pid)
{
    for (int polls = 0; waitpid(pid, NULL, WNOHANG) == 0; polls++) {
        g_assert_cmpint(polls, <, MOST_POLLS);
        kill(target, signal);
        g_usleep(POLL_US);
    }
}

static void a_signal_ends_them(void)
{
    static const char *const commands[] = {RUN, SWEEP};
    static const struct {
        int signal;
        bool is_for_job;
    } cases[] = {{SIGINT, true}, {SIGHUP, true}, {SIGKILL, true}, {SIGKILL, false}};
    for (size_t c = 0; c < G_N_ELEMENTS(commands); c++) {
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            write_launcher("wait");
            GPid pid = start_and_await_children(commands[c]);
            signal_until_it_ends(cases[i].is_for_job ? -pid : pid, cases[i].signal, pid);
            assert_children_end();
        }
    }
}

static void the_policys_timeout_ends_them(void)
{
    write_launcher("wait");
    paddock_fails(1, "*no answer within*", RUN " --set batch.timeout=1s");
    assert_children_end();
}

static void a_studys_timeout_ends_them(void)
{
    write_launcher("wait");
    paddock_fails(1, "*hung*", SWEEP " --timeout 1s");
    assert_children_end();
}

static void a_run_that_finishes_ends_them(void)
{
    write_launcher("read -r start; n=0\n"
                   "while read -r line; do n=$((n + 1)); echo \"{\\\"question\\\": $n}\"; done");
    paddock_ok(RUN);
    assert_children_end();
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD_TEST(a_signal_ends_them);
    ADD_TEST(the_policys_timeout_ends_them);
    ADD_TEST(a_studys_timeout_ends_them);
    ADD_TEST(a_run_that_finishes_ends_them);
    return g_test_run();
}
