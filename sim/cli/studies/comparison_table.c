#include "cli/studies/comparison_table.h"

#include "base/arrays.h"
#include "study/comparison.h"

#include <stdio.h>
#include <string.h>

/* Beyond so many, a listing helps nobody. */
enum {
    MOST_POINTS = 60
};

static PdText number_or_dash(double value, PdDimension dimension)
{
    return isnan(value) ? (PdText){"-"} : pd_quantity_text(value, dimension);
}

static void print_name(const char *name, int width)
{
    printf("  %s%*s", name, width - (int)g_utf8_strlen(name, -1), "");
}

static void print_speedup(const PdComparison *result)
{
    if (result->verdict == PD_VERDICT_BASELINE || result->pairs == 0) {
        puts(result->verdict == PD_VERDICT_BASELINE ? "baseline" : "-");
        return;
    }
    if (result->speedup_kind == PD_SPEEDUP_AT_LEAST || result->speedup_kind == PD_SPEEDUP_AT_MOST) {
        printf("%s ", pd_speedup_kind_text(result->speedup_kind));
    }
    printf("%.3fx", result->speedup.mean);
    if (result->pairs > 1) {
        printf(" (%.3f to %.3f)", result->speedup.low, result->speedup.high);
    }
    printf(", %s\n", pd_verdict_text(result->verdict));
}

static void print_row(const char *name, int width, const PdComparison *result)
{
    g_autofree char *reached = result->reached + result->missed > 0
                                   ? g_strdup_printf("%d/%d", result->reached, result->runs)
                                   : g_strdup("-");
    print_name(name, width);
    printf(" %10s %9s %8s %10s %9s  ",
           number_or_dash(result->measure[PD_TIME_S].mean, PD_SECONDS).text,
           number_or_dash(round(result->measure[PD_STEPS].mean), PD_PLAIN).text, reached,
           number_or_dash(result->measure[PD_GPU_HOURS].mean, PD_PLAIN).text,
           number_or_dash(result->measure[PD_COST].mean, PD_PLAIN).text);
    print_speedup(result);
}

static void print_savings(const char *name, PdSavings saved)
{
    const double parts[] = {saved.compute_s, saved.comm_s, saved.wait_s, saved.steps_s};
    static const char *const causes[] = {"compute", "communication", "waiting", "steps needed"};
    double total_s = saved.compute_s + saved.comm_s + saved.wait_s + saved.steps_s;
    printf("  %s takes %s %s:", name, pd_quantity_text(fabs(total_s), PD_SECONDS).text,
           total_s > 0 ? "less" : "more");
    const char *separator = "";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (fabs(parts[i]) > 1e-3 * fabs(total_s)) {
            printf("%s %s %c%s", separator, causes[i], parts[i] > 0 ? '-' : '+',
                   pd_quantity_text(fabs(parts[i]), PD_SECONDS).text);
            separator = ",";
        }
    }
    putchar('\n');
}

static void print_notes(const PdSweep *sweep, const char *name, const char *point,
                        const PdComparison *result)
{
    for (size_t i = 0; i < json_array_size(sweep->tuned); i++) {
        const json_t *tuned = json_array_get(sweep->tuned, i);
        if (strcmp(pd_json_get_text(tuned, "variant"), name) == 0 &&
            strcmp(pd_json_get_text(tuned, "point"), point) == 0) {
            printf("  %s was tuned, on other seeds, to %s\n", name,
                   pd_json_get_text(tuned, "chosen"));
        }
    }
    if (result->failed > 0) {
        printf("  %s failed in %d of %d runs: %s\n", name, result->failed, result->runs,
               result->first_failure);
    }
    if (result->diverged > 0) {
        printf("  %s diverged in %d of %d runs\n", name, result->diverged, result->runs);
    }
    bool differs =
        result->verdict != PD_VERDICT_NO_DIFFERENCE && fabs(result->speedup.mean - 1) > 1e-6;
    /* A run that stopped within its first step has no time for a step. */
    if (differs && isfinite(result->saved.steps_s)) {
        print_savings(name, result->saved);
    }
}

typedef struct {
    int missed;
    bool lacks_price;
} Remarks;

static void print_point(const PdSweep *sweep, int point, Remarks *remarks)
{
    int variants = pd_length(sweep->variants);
    int width = (int)strlen("variant");
    g_autofree PdComparison *results = pd_new(PdComparison, variants);
    for (int i = 0; i < variants; i++) {
        results[i] = pd_compare(sweep, i, point);
        width = MAX(width, (int)g_utf8_strlen(sweep->variants->pdata[i], -1));
        remarks->missed += results[i].missed;
        remarks->lacks_price |=
            results[i].failed < results[i].runs && isnan(results[i].measure[PD_COST].mean);
    }
    g_autofree char *where = pd_grid_describe(sweep->vary, point);
    printf("\n%s%s", where, *where != '\0' ? "\n" : "");
    print_name("variant", width);
    printf(" %10s %9s %8s %10s %9s  %s\n", "time", "steps", "reached", "GPU-hours", "cost ($)",
           "speed-up (95% interval)");
    for (int i = 0; i < variants; i++) {
        print_row(sweep->variants->pdata[i], width, &results[i]);
    }
    for (int i = 0; i < variants; i++) {
        print_notes(sweep, sweep->variants->pdata[i], where, &results[i]);
    }
}

void pd_print_comparison(const PdSweep *sweep)
{
    int points = pd_grid_size(sweep->vary);
    Remarks remarks = {0};
    printf("%s: means over %d paired seed%s\n", sweep->name, sweep->seeds.count,
           sweep->seeds.count == 1 ? "" : "s");
    for (int point = 0; point < MIN(points, MOST_POINTS); point++) {
        print_point(sweep, point, &remarks);
    }
    putchar('\n');
    if (points > MOST_POINTS) {
        printf("The other %d points are in results.csv and in --json.\n", points - MOST_POINTS);
    }
    if (remarks.missed > 0) {
        printf("Runs that stopped short of the target: %d. Each counts with the time at which it "
               "stopped.\n",
               remarks.missed);
    }
    puts(remarks.lacks_price ? "A GPU type has no price; give one with --price TYPE=DOLLARS."
                             : "Prices are assumed, unless `prices` or --price gave them.");
}
