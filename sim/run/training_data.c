#include "run/training_data.h"

#include "formats/compute/backends.h"
#include "formats/compute/kernel_error.h"
#include "formats/compute/ratings.h"
#include "formats/examples_csv.h"
#include "formats/idx.h"

static bool load_blas(PdDataset *data, GError **error)
{
    /* One thread gives the same bytes every time, and leaves the other cores to a sweep. */
    g_setenv("OPENBLAS_NUM_THREADS", "1", TRUE);
    data->mlp_gradient = pd_backend_function("blas", "pk_mlp_gradient", error);
    data->mlp_evaluate =
        data->mlp_gradient != NULL ? pd_backend_function("blas", "pk_mlp_evaluate", error) : NULL;
    return data->mlp_evaluate != NULL;
}

static bool load_examples(PdWorkload *workload, PdDataset *data, GError **error)
{
    const PdRealSpec *spec = &workload->learner.real;
    const pk_mlp_shape *shape = &workload->shape.mlp;
    bool is_idx = g_file_test(spec->train_path, G_FILE_TEST_IS_DIR);
    if (is_idx && spec->test_path != NULL) {
        return pd_refuse_at(error, spec->place,
                            "a folder of IDX files has its own test set; leave out 'test'");
    }
    if (!(is_idx ? pd_idx_read(spec->train_path, data, error)
                 : pd_examples_csv_read(spec, data, error))) {
        return false;
    }
    if ((int)shape->widths[0] != data->train.features ||
        (int)shape->widths[shape->layers] < data->classes) {
        return pd_refuse_at(
            error, spec->place,
            "%s has %d features and %d classes, but the shape's layers go from %u to %u; "
            "make them [%d, ..., %d]",
            spec->train_path, data->train.features, data->classes, shape->widths[0],
            shape->widths[shape->layers], data->train.features, data->classes);
    }
    workload->samples = data->train.count;
    return load_blas(data, error);
}

static pk_ratings copy_of(pk_ratings ratings)
{
    ratings.entries = g_memdup2(ratings.entries, ratings.count * sizeof(pk_rating));
    return ratings;
}

static bool load_ratings(PdWorkload *workload, PdDataset *data, GError **error)
{
    const PdRealSpec *spec = &workload->learner.real;
    const PdShape *shape = &workload->shape;
    g_autoptr(PdRatings) ratings = pd_ratings_read(
        spec->train_path, spec->test_path, spec->test_path != NULL ? 0 : spec->hold_out, error);
    if (ratings == NULL) {
        return false;
    }
    if ((int)ratings->train.users > shape->users || (int)ratings->train.items > shape->items) {
        return pd_refuse_at(error, spec->place,
                            "%s does not fit the shape; give it 'users: %u, items: %u'",
                            spec->train_path, ratings->train.users, ratings->train.items);
    }
    data->train_ratings = copy_of(ratings->train);
    data->test_ratings = copy_of(ratings->test);
    workload->samples = (double)ratings->train.count;
    pk_error fault;
    return pk_mf_model_describe(&data->factorisation, &data->train_ratings, (uint32_t)shape->rank,
                                spec->biases, &fault) ||
           pd_kernel_failed(error, &fault);
}

bool pd_training_data_load(const PdScenario *scenario, GError **error)
{
    for (guint i = 0; i < scenario->jobs->len; i++) {
        PdWorkload *workload = g_array_index(scenario->jobs, PdJobSpec, i).workload;
        PdRealSpec *spec = &workload->learner.real;
        if (!pd_learner_is_real(&workload->learner) || spec->data != NULL) {
            continue;
        }
        spec->data = g_new0(PdDataset, 1);
        if (!(workload->learner.kind == PD_LEARNER_MLP ? load_examples : load_ratings)(
                workload, spec->data, error)) {
            return false;
        }
        if (spec->data->test.count == 0 && spec->data->test_ratings.count == 0) {
            return pd_refuse_at(
                error, spec->place,
                "%s has too few rows to hold any out; lower 'hold_out', or give 'test'",
                spec->train_path);
        }
    }
    return true;
}
