#include "load/data/training_data.h"

#include "base/quantity.h"
#include "learn/real.h"
#include "load/data/backends.h"
#include "load/data/examples_csv.h"
#include "load/data/idx.h"
#include "load/data/kernel_error.h"
#include "load/data/ratings.h"

/* Room for a slice of a batch (64 MiB) and for OpenBLAS's buffer (128 MiB). */
static const double mlp_working_bytes = 192.0 * 1024 * 1024;

static bool load_blas(PdDataset *data, GError **error)
{
    /* One thread gives the same bytes every time, and leaves the other cores to a sweep. */
    g_setenv("OPENBLAS_NUM_THREADS", "1", TRUE);
    data->mlp_gradient = pd_backend_function("blas", "pk_mlp_gradient", error);
    data->mlp_evaluate =
        data->mlp_gradient != NULL ? pd_backend_function("blas", "pk_mlp_evaluate", error) : NULL;
    return data->mlp_evaluate != NULL;
}

static bool load_examples(PdWorkload *workload, uint32_t seed, PdDataset *data, GError **error)
{
    const PdRealSpec *spec = &workload->learner.real;
    const pk_mlp_shape *shape = &workload->shape.mlp;
    bool is_idx = g_file_test(spec->train_path, G_FILE_TEST_IS_DIR);
    if (is_idx && spec->test_path != NULL) {
        return pd_refuse_at(error, spec->place,
                            "a folder of IDX files has its own test set; leave out 'test'");
    }
    g_autoptr(GString) ids = g_string_new(NULL);
    if (!(is_idx ? pd_idx_read(spec->train_path, data, error)
                 : pd_examples_csv_read(spec, seed, data, ids, error))) {
        return false;
    }
    if ((int)shape->widths[0] != data->train.features ||
        (int)shape->widths[shape->layers] < data->classes) {
        if (ids->len > 0) {
            g_string_prepend(ids, ". Ids are no features, so it is read without ");
        }
        return pd_refuse_at(
            error, spec->place,
            "%s has %d features and %d classes, but the shape's layers go from %u to %u; "
            "make them [%d, ..., %d]%s",
            spec->train_path, data->train.features, data->classes, shape->widths[0],
            shape->widths[shape->layers], data->train.features, data->classes, ids->str);
    }
    workload->samples = data->train.count;
    return load_blas(data, error);
}

static pk_ratings copy_of(pk_ratings ratings)
{
    ratings.entries = g_memdup2(ratings.entries, ratings.count * sizeof(pk_rating));
    return ratings;
}

static bool load_ratings(PdWorkload *workload, uint32_t seed, PdDataset *data, GError **error)
{
    const PdRealSpec *spec = &workload->learner.real;
    const PdShape *shape = &workload->shape;
    g_autoptr(PdRatings) ratings =
        pd_ratings_read(spec->train_path, spec->test_path,
                        spec->test_path != NULL ? 0 : spec->hold_out, seed, error);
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

static bool load_data(PdWorkload *workload, uint32_t seed, GError **error)
{
    PdRealSpec *spec = &workload->learner.real;
    spec->data = g_new0(PdDataset, 1);
    if (workload->learner.kind == PD_LEARNER_FACTORISATION) {
        return load_ratings(workload, seed, spec->data, error);
    }
    if (!load_examples(workload, seed, spec->data, error)) {
        return false;
    }
    return spec->data->test.count > 0 ||
           pd_refuse_at(error, spec->place,
                        "%s has too few rows to hold any out; lower 'hold_out', or give 'test'",
                        spec->train_path);
}

static bool has_failures(const PdScenario *scenario)
{
    for (guint i = 0; i < scenario->disturbances->len; i++) {
        if (pd_is_failure(g_array_index(scenario->disturbances, PdDisturbance, i).kind)) {
            return true;
        }
    }
    return false;
}

static size_t parameter_count(const PdWorkload *workload)
{
    if (workload->learner.kind == PD_LEARNER_MLP) {
        return pk_mlp_parameter_count(&workload->shape.mlp);
    }
    return pk_mf_parameter_count(&workload->learner.real.data->factorisation);
}

/* Learners take their memory bit by bit, and GLib ends the process when it runs out. So all of it
 * is asked for once beforehand, which costs nothing as long as it is not touched. */
static bool check_memory(const PdScenario *scenario, GError **error)
{
    double copies_bytes = 0;
    double working_bytes = 0;
    int copies = 0;
    for (guint i = 0; i < scenario->jobs->len; i++) {
        const PdJobSpec *job = &g_array_index(scenario->jobs, PdJobSpec, i);
        if (pd_learner_is_built_in_sgd(&job->workload->learner)) {
            int own = pd_real_learner_copies(job, has_failures(scenario));
            copies += own;
            copies_bytes += own * (double)(parameter_count(job->workload) * sizeof(float));
        }
        if (job->workload->learner.kind == PD_LEARNER_MLP) {
            working_bytes = mlp_working_bytes;
        }
    }
    double bytes = copies_bytes + working_bytes;
    g_autofree void *room = g_try_malloc((gsize)bytes);
    return copies == 0 || room != NULL ||
           pd_fail(error,
                   "training needs %s of memory for up to %d copies of the parameters, which is "
                   "more than this process can have. Allow it more (see 'ulimit -v'), or use a "
                   "smaller model; without a barrier, each worker also holds a copy",
                   pd_quantity_text(bytes, PD_BYTES).text, copies);
}

bool pd_training_data_load(const PdScenario *scenario, GError **error)
{
    for (guint i = 0; i < scenario->jobs->len; i++) {
        PdWorkload *workload = g_array_index(scenario->jobs, PdJobSpec, i).workload;
        if (pd_learner_is_built_in_sgd(&workload->learner) && workload->learner.real.data == NULL &&
            !load_data(workload, (uint32_t)scenario->seed, error)) {
            return false;
        }
    }
    return check_memory(scenario, error);
}
