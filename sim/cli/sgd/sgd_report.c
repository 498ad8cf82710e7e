#include "cli/sgd/sgd_report.h"

#include "base/quantity.h"

#include <math.h>
#include <stdio.h>

static const char result_heads[] = "train RMSE  test RMSE  M updates/s   conflicts";

static void print_results(const json_t *row)
{
    double test_rmse = pd_json_get(row, "test_rmse");
    g_autofree char *test = isnan(test_rmse) ? g_strdup("-") : g_strdup_printf("%.4f", test_rmse);
    printf("%10.4f %10s %12.2f %11.0f", pd_json_get(row, "train_rmse"), test,
           pd_json_get(row, "updates_per_s") / 1e6, pd_json_get(row, "conflicts"));
}

static void print_input(const json_t *report)
{
    printf("%s: %.0f ratings of %.0f users and %.0f items, and %.0f held out\n",
           pd_json_get_text(report, "input"), pd_json_get(report, "train_ratings"),
           pd_json_get(report, "users"), pd_json_get(report, "items"),
           pd_json_get(report, "test_ratings"));
    printf("Rank %.0f %s biases, on %s\n\n", pd_json_get(report, "rank"),
           json_is_true(json_object_get(report, "biases")) ? "with" : "without",
           pd_json_get_text(report, "device"));
}

void pd_report_sgd(const json_t *report)
{
    print_input(report);
    const json_t *epochs = json_object_get(report, "epochs");
    printf("  epoch  %s\n", result_heads);
    for (size_t i = 0; i < json_array_size(epochs); i++) {
        printf("  %5zu  ", i + 1);
        print_results(json_array_get(epochs, i));
        putchar('\n');
    }
    printf("  %5s  ", "all");
    print_results(report);
    printf("\n\nSchedule %s: built in %s, with %.0f rounds an epoch; the updates took %s\n",
           pd_json_get_text(report, "schedule"),
           pd_quantity_text(pd_json_get(report, "scheduling_s"), PD_SECONDS).text,
           pd_json_get(report, "rounds"),
           pd_quantity_text(pd_json_get(report, "update_s"), PD_SECONDS).text);
    printf("Its plan has %.0f barriers, a chain of %.0f updates (at least %.0f without races) and "
           "%.1f%% occupancy\n",
           pd_json_get(report, "barriers"), pd_json_get(report, "chain"),
           pd_json_get(report, "least_chain"), 100 * pd_json_get(report, "occupancy"));
    if (pd_json_get(report, "test_ratings") == 0) {
        puts("For a test RMSE, add --test FILE or --hold-out 10");
    } else if (pd_json_get(report, "test_unseen") > 0) {
        printf("%.0f of the held-out ratings have a user or item that training never saw\n",
               pd_json_get(report, "test_unseen"));
    }
}

void pd_report_schedules(const json_t *rows)
{
    const char *input = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (g_strcmp0(input, pd_json_get_text(row, "input")) != 0) {
            input = pd_json_get_text(row, "input");
            fputs(i > 0 ? "\n" : "", stdout);
            print_input(row);
            printf("  %-15s %s  scheduling\n", "schedule", result_heads);
        }
        printf("  %-15s ", pd_json_get_text(row, "schedule"));
        print_results(row);
        printf(" %11s\n", pd_quantity_text(pd_json_get(row, "scheduling_s"), PD_SECONDS).text);
    }
}
