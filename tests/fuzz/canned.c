/* Stands in for policies/external/process.c. Nothing is started: the file named as the program
 * holds the lines that it would write. */
#include "external/process.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

int process_start(Process *process, const char *const *words)
{
    *process = (Process){.pid = -1};
    return g_file_get_contents(words[0], &process->received, &process->length, NULL) ? 0 : ENOENT;
}

Talk process_write(Process *process, const char *text, double timeout_s)
{
    (void)process, (void)text, (void)timeout_s;
    return TALK_DONE;
}

Talk process_read(Process *process, const char **line, double timeout_s)
{
    (void)timeout_s;
    *line = process->received + process->taken;
    char *end = memchr(*line, '\n', process->length - process->taken);
    if (end == NULL) {
        return TALK_CLOSED;
    }
    *end = '\0';
    process->taken = (size_t)(end - process->received) + 1;
    return TALK_DONE;
}

int process_stop(Process *process, double grace_s)
{
    (void)grace_s;
    g_free(process->received);
    *process = (Process){0};
    return 0;
}
