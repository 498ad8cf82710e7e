/* Reads a data set from CSV: one column of classes, and numbers in all the others. */
#pragma once

#include "base/error.h"
#include "scenario/learner_spec.h"

/* Each feature is scaled to mean 0 and deviation 1 over the training rows. */
bool pd_examples_csv_read(const PdRealSpec *spec, PdDataset *dataset, GError **error);
