/* Summaries of samples. */
#pragma once

#include <stddef.h>

/* Sorts `values` in place and returns the quantile, between neighbours if need be. */
double pd_quantile(double *values, size_t count, double fraction);

/* For qsort and g_array_sort. */
int pd_compare_doubles(const void *a, const void *b);
int pd_compare_ints(const void *a, const void *b);
