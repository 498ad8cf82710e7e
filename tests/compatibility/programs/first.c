#include <paddock/embed.h>
#include <stdio.h>

int main(void)
{
    PaddockRun *run = paddock_run_new("demo");
    paddock_run_set(run, "batch.policy", "static");
    paddock_run_set_number(run, "stop.steps", 100);
    int undone = paddock_run_all(&run, 1, 0, 0);
    if (undone == 0) {
        printf("%.1f s\n", paddock_run_number(run, "time_s"));
    } else {
        fprintf(stderr, "%s\n", paddock_run_error(run));
    }
    paddock_run_free(run);
    return undone;
}
