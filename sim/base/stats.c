#include "base/stats.h"

#include <stdlib.h>

int pd_compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

int pd_compare_ints(const void *a, const void *b)
{
    int left = *(const int *)a;
    int right = *(const int *)b;
    return (left > right) - (left < right);
}

double pd_quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, pd_compare_doubles);
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place;
    if (below + 1 >= count) {
        return values[count - 1];
    }
    return values[below] + (place - (double)below) * (values[below + 1] - values[below]);
}
