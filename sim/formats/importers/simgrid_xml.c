#include "formats/importers/exports.h"

#include "base/quantity.h"
#include "cluster/router.h"

enum {
    MOST_ROUTED_HOSTS = 160 /* routes grow with the square: about 10 MB */
};

static bool is_host(const PdGraph *graph, int vertex)
{
    return graph->kind[vertex] == PD_VERTEX_GPU || graph->kind[vertex] == PD_VERTEX_HOST;
}

static void G_GNUC_PRINTF(2, 3) put(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, text);
}

static void put_link(GString *out, const PdGraph *graph, int link, double bandwidth)
{
    put(out, "    <link id=\"l%d\" bandwidth=\"%sBps\" latency=\"%ss\">", link,
        pd_number_text(bandwidth).text, pd_number_text(graph->latency_s[link]).text);
    put(out, "<prop id=\"from\" value=\"%s\"/><prop id=\"to\" value=\"%s\"/></link>\n",
        graph->name[graph->from[link]], graph->name[graph->to[link]]);
}

static void put_route(GString *out, const PdGraph *graph, const int *links, int hops)
{
    put(out, "    <route src=\"%s\" dst=\"%s\" symmetrical=\"NO\">",
        graph->name[graph->from[links[0]]], graph->name[graph->to[links[hops - 1]]]);
    for (int i = 0; i < hops; i++) {
        g_string_append_printf(out, "<link_ctn id=\"l%d\"/>", links[i]);
    }
    g_string_append(out, "</route>\n");
}

static void put_own_routes(GString *out, const PdGraph *graph)
{
    for (int link = 0; link < graph->links; link++) {
        put_link(out, graph, link, graph->bandwidth[link]);
    }
    g_autoptr(PdRouter) router = pd_router_new(graph);
    for (int from = 0; from < graph->vertices; from++) {
        for (int to = 0; is_host(graph, from) && to < graph->vertices; to++) {
            const PdRoute *route =
                to != from && is_host(graph, to) ? pd_router_route(router, from, to, 0) : NULL;
            if (route != NULL) {
                put_route(out, graph, route->link, route->hops);
            }
        }
    }
}

/* SimGrid's search allows one link from a vertex to another, so parallel ones are added up. */
static void put_hops(GString *out, const PdGraph *graph)
{
    g_auto(PdBuckets) leaving = pd_buckets_new(graph->from, graph->links, graph->vertices);
    g_autofree double *to_vertex = pd_new(double, graph->vertices);
    g_autoptr(GString) routes = g_string_new(NULL);
    for (int from = 0; from < graph->vertices; from++) {
        for (int k = leaving.start[from]; k < leaving.start[from + 1]; k++) {
            to_vertex[graph->to[leaving.item[k]]] += graph->bandwidth[leaving.item[k]];
        }
        for (int k = leaving.start[from]; k < leaving.start[from + 1]; k++) {
            double *bandwidth = &to_vertex[graph->to[leaving.item[k]]];
            if (*bandwidth > 0) {
                put_link(out, graph, leaving.item[k], *bandwidth);
                put_route(routes, graph, &leaving.item[k], 1);
                *bandwidth = 0;
            }
        }
    }
    g_string_append(out, routes->str);
}

char *pd_simgrid_xml(const PdPlatform *platform)
{
    const PdGraph *graph = pd_platform_graph(platform);
    int hosts = 0;
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        hosts += is_host(graph, vertex);
    }
    bool is_routed = hosts <= MOST_ROUTED_HOSTS;
    GString *out = g_string_new(
        "<?xml version=\"1.0\"?>\n"
        "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
        "<!-- Hosts' speeds are placeholders: in Paddock, workloads give compute times. -->\n"
        "<platform version=\"4.1\">\n"
        "  <config>\n"
        "    <prop id=\"network/model\" value=\"CM02\"/>\n"
        "    <prop id=\"network/TCP-gamma\" value=\"0\"/>\n"
        "    <prop id=\"network/crosstraffic\" value=\"0\"/>\n"
        "  </config>\n");
    put(out, "  <zone id=\"platform:%s\" routing=\"%s\">\n", platform->name,
        is_routed ? "Full" : "DijkstraCache");
    for (int vertex = 0; vertex < graph->vertices; vertex++) {
        if (is_host(graph, vertex)) {
            put(out, "    <host id=\"%s\" speed=\"1Gf\"><prop id=\"type\" value=\"%s\"/></host>\n",
                graph->name[vertex], vertex < graph->gpus ? platform->gpu_type[vertex] : "cpu");
        } else {
            put(out, "    <router id=\"%s\"/>\n", graph->name[vertex]);
        }
    }
    (is_routed ? put_own_routes : put_hops)(out, graph);
    return g_string_free(g_string_append(out, "  </zone>\n</platform>\n"), FALSE);
}
