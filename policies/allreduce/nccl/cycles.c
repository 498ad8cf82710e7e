#include "cycles.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Enough to try every ring of 7 GPUs that are all cabled, or of 8 in a cube mesh. */
enum {
    MOST_STEPS = 4000
};

/* Rings a cable carries over its bandwidth: of the worst cable, then of all. */
typedef struct {
    double worst, sum;
} Strain;

typedef struct {
    const Cabling *cabling;
    int rings[MOST_CABLED][MOST_CABLED];
    int path[MOST_CABLED], best[MOST_CABLED];
    bool visited[MOST_CABLED];
    Strain least;
    int steps;
} Search;

static Strain with_cable(const Search *search, Strain strain, int from, int to)
{
    double bandwidth = search->cabling->bandwidth[from][to];
    double added = bandwidth > 0 ? (search->rings[from][to] + 1) / bandwidth : INFINITY;
    return (Strain){fmax(strain.worst, added), strain.sum + added};
}

static bool is_less(Strain a, Strain b)
{
    return a.worst < b.worst || (a.worst == b.worst && a.sum < b.sum * (1 - 1e-9));
}

static void extend(Search *search, int length, Strain strain)
{
    int last = search->path[length - 1];
    if (length == search->cabling->gpus) {
        strain = with_cable(search, strain, last, search->path[0]);
        if (is_less(strain, search->least)) {
            search->least = strain;
            memcpy(search->best, search->path, sizeof search->best);
        }
        return;
    }
    for (int next = 1; next < search->cabling->gpus && search->steps < MOST_STEPS; next++) {
        Strain longer = with_cable(search, strain, last, next);
        if (!search->visited[next] && is_less(longer, search->least)) {
            search->steps++;
            search->visited[next] = true;
            search->path[length] = next;
            extend(search, length + 1, longer);
            search->visited[next] = false;
        }
    }
}

/* Adds the least strained ring again and again, and keeps the count that carries the most. */
Cycles find_cycles(const Cabling *cabling)
{
    Search search = {.cabling = cabling};
    Cycles cycles = {0};
    double worst = 0;
    double most_bandwidth = 0;
    for (int count = 1; count <= MOST_CYCLES; count++) {
        search.least = (Strain){INFINITY, INFINITY};
        search.steps = 0;
        extend(&search, 1, (Strain){0, 0});
        if (isinf(search.least.worst)) {
            break;
        }
        memcpy(cycles.order[count - 1], search.best, sizeof search.best);
        for (int i = 0; i < cabling->gpus; i++) {
            search.rings[search.best[i]][search.best[(i + 1) % cabling->gpus]]++;
        }
        worst = fmax(worst, search.least.worst);
        if (count / worst > most_bandwidth * (1 + 1e-9)) {
            most_bandwidth = count / worst;
            cycles.count = count;
        }
    }
    return cycles;
}
