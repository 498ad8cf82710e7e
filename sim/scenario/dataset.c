#include "scenario/dataset.h"

#include <string.h>

static void clear_examples(PdExamples *examples)
{
    g_free(examples->bytes);
    g_free(examples->values);
    g_free(examples->labels);
}

void pd_dataset_free(PdDataset *dataset)
{
    if (dataset == NULL) {
        return;
    }
    clear_examples(&dataset->train);
    clear_examples(&dataset->test);
    g_free(dataset->train_ratings.entries);
    g_free(dataset->test_ratings.entries);
    g_free(dataset);
}

void pd_examples_row(const PdExamples *examples, int row, float *features)
{
    size_t count = (size_t)examples->features;
    if (examples->values != NULL) {
        memcpy(features, examples->values + (size_t)row * count, count * sizeof(float));
        return;
    }
    const guint8 *restrict bytes = examples->bytes + (size_t)row * count;
    float *restrict out = features;
    size_t i = 0;
    /* A fixed inner count lets the compiler vectorise at -O2. */
    for (; i + 16 <= count; i += 16) {
        for (size_t k = 0; k < 16; k++) {
            out[i + k] = (float)bytes[i + k] * (1.0F / 255);
        }
    }
    for (; i < count; i++) {
        out[i] = (float)bytes[i] * (1.0F / 255);
    }
}
