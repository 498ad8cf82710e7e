/* Trains a matrix factorisation on a real device, and reports on it. */
#pragma once

#include "io/json.h"
#include "load/data/ratings.h"

#include <kernels/mf.h>

typedef struct {
    const pk_mf_backend *backend;
    pk_mf_options options;
    bool has_own_step;
    const PdRatings *ratings;
    const char *input; /* the ratings' name */
    /* If set, the folder for the factors, and for the ratings if they were generated. */
    const char *folder;
} PdSgd;

/* The document that `paddock sgd --json` prints. */
json_t *pd_sgd_train(const PdSgd *sgd, GError **error);

/* Trains under every schedule but `auto`, and appends the documents to `rows`. */
bool pd_sgd_compare(const PdSgd *sgd, json_t *rows, GError **error);

/* Writes those rows as results.csv and draws speed.png, in `folder`. */
bool pd_sgd_comparison_save(const json_t *rows, const char *folder, GError **error);
