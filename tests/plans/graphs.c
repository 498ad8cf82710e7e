#include "plans/graphs.h"

#include <stdlib.h>

void write_edges(const char *path, int gpus, const char *edges)
{
    g_autoptr(GString) text = g_string_new("gpus:\n");
    for (int gpu = 0; gpu < gpus; gpu++) {
        g_string_append_printf(text, "- g%d\n", gpu);
    }
    g_string_append(text, "links:\n");
    for (char *rest = (char *)edges; *rest != '\0';) {
        long from = strtol(rest, &rest, 10);
        bool is_cable = *rest == '-';
        long to = strtol(rest + 1, &rest, 10);
        long rate = *rest == ':' ? strtol(rest + 1, &rest, 10) : 1;
        g_string_append_printf(
            text, is_cable ? "- {between: [g%ld, g%ld]" : "- {from: g%ld, to: g%ld", from, to);
        g_string_append_printf(text, ", bandwidth: %ldGB/s, latency: 1us}\n", rate);
    }
    write_file(path, "%s", text->str);
}

void write_mesh(const char *path, int side, bool wraps)
{
    g_autoptr(GString) edges = g_string_new(NULL);
    for (int line = 0; line < side; line++) {
        for (int i = 0; i < (wraps ? side : side - 1); i++) {
            int next = (i + 1) % side;
            g_string_append_printf(edges, " %d-%d %d-%d", line * side + i, line * side + next,
                                   i * side + line, next * side + line);
        }
    }
    write_edges(path, side * side, edges->str);
}
