/* Writes CSV a cell at a time, fast enough for a row from every worker in every step. */
#pragma once

#include "base/error.h"

typedef struct PdCsvWriter PdCsvWriter;

/* `header` is the first line, without its end. */
PdCsvWriter *pd_csv_open(const char *path, const char *header, GError **error);

/* Frees the writer, and reports any write that failed. NULL is fine. */
bool pd_csv_close(PdCsvWriter *writer, GError **error);

void pd_csv_integer(PdCsvWriter *writer, int64_t value);
/* To the nanosecond. */
void pd_csv_seconds(PdCsvWriter *writer, double value);
/* Nine digits; empty for NAN. */
void pd_csv_number(PdCsvWriter *writer, double value);
/* Quoted if need be. Text that a spreadsheet would take for a formula gets a leading apostrophe. */
void pd_csv_text(PdCsvWriter *writer, const char *text);
void pd_csv_end_row(PdCsvWriter *writer);
