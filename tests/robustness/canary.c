/* Commits the named fault in a forked child and exits with 0, so that .ci/sanitize can prove that
 * it notices such faults. */
#include <glib.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *increase(void *count)
{
    ++*(volatile int *)count;
    return NULL;
}

static void commit(const char *fault, volatile int one)
{
    int *counts = calloc((size_t)one, sizeof(int));
    if (strcmp(fault, "overrun") == 0) {
        increase(counts + one);
    } else if (strcmp(fault, "overflow") == 0) {
        *counts = INT_MAX;
        increase(counts);
    } else if (strcmp(fault, "leak") == 0) {
        for (int i = 0; i < 10; i++) {
            increase(memset(g_malloc(sizeof(int)), 0, sizeof(int)));
        }
        exit(0);
    } else {
        pthread_t other;
        pthread_create(&other, NULL, increase, counts);
        usleep(100000);
        increase(counts);
        pthread_join(other, NULL);
    }
    free(counts);
}

int main(int argc, char **argv)
{
    if (argc == 2 && fork() == 0) {
        commit(argv[1], argc - 1);
        _exit(0);
    }
    return wait(NULL) < 0;
}
