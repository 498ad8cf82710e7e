/* Reads back what a figure left: the numbers in its data file, and the words on its page. */
#pragma once

#include "support/program.h"

/* The first block of a series in NAME.dat, as a JSON list of rows. NaN becomes null. */
json_t *series_rows(const char *data_path, const char *label);

/* A number in it. A negative row counts from the end. */
double cell(const json_t *rows, int row, int column);

/* What a program prints. It must succeed. */
char *output_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Asserts, by poppler's measure, that no word of a PDF leaves the page or touches another. */
void assert_legible(const char *path);

/* The same for each PDF in a folder, of which there must be `count`. */
void assert_all_legible(const char *folder, int count);
