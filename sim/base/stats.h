/* Summaries of samples. */
#pragma once

#include <stddef.h>

/* Sorts `values` in place and returns the quantile, between neighbours if need be. */
double pd_quantile(double *values, size_t count, double fraction);

/* For qsort and g_array_sort. */
int pd_compare_doubles(const void *a, const void *b);
int pd_compare_ints(const void *a, const void *b);

/* The t within which Student's distribution has the share `coverage`, such as 0.95. */
double pd_student_t(double coverage, int degrees);

typedef struct {
    double mean, low, high;
} PdInterval;

/* A mean and its 95% interval. The ends are NAN for one value, and all three for none. */
PdInterval pd_mean_interval(const double *values, size_t count);

/* The same for the geometric mean of the ratios of positive pairs. */
PdInterval pd_ratio_interval(const double *above, const double *below, size_t count);
