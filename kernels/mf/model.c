#include "kernels/mf_model.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

/* Rows are padded to whole AVX registers, which are also whole GPU memory sectors. */
enum {
    ROW_MULTIPLE = 8
};

/* In units of the ratings' deviation: the first dot products, and the squared length of a row's
 * random part. Rows that start out aligned learn who rates high and what is liked at once, where
 * rows around zero sit on a saddle. Measured: the best of a coarse search on MovieTweetings and on
 * the scale-free generator. */
static const double product_without_biases = 1;
static const double product_with_biases = 0.1;
static const double initial_noise = 0.02;

uint32_t pk_mf_stride(uint32_t rank)
{
    return (rank + ROW_MULTIPLE - 1) / ROW_MULTIPLE * ROW_MULTIPLE;
}

bool pk_mf_model_describe(pk_mf_model *model, const pk_ratings *train, uint32_t rank, bool biases,
                          pk_error *error)
{
    if (rank < 1 || rank > PK_MF_MAX_RANK) {
        return PK_FAIL(error, PK_ERROR_INPUT, "the rank is %u, but must be from 1 to %d", rank,
                       PK_MF_MAX_RANK);
    }
    if (!pk_ratings_check(train, error)) {
        return false;
    }
    double mean = 0;
    for (size_t index = 0; index < train->count; index++) {
        mean += train->entries[index].value;
    }
    mean /= (double)train->count;
    double squares = 0;
    for (size_t index = 0; index < train->count; index++) {
        double difference = train->entries[index].value - mean;
        squares += difference * difference;
    }
    double deviation = squares > 0 ? sqrt(squares / (double)train->count) : 1;
    double initial_product = biases ? product_with_biases : product_without_biases;
    *model = (pk_mf_model){
        .users = train->users,
        .items = train->items,
        .rank = rank,
        .stride = pk_mf_stride(rank),
        .biases = biases,
        .baseline = (float)(mean - initial_product * deviation),
        .deviation = (float)deviation,
        .initial_mean = (float)sqrt(initial_product * deviation / rank),
        /* A uniform range of width w has variance w^2 / 12. */
        .initial_spread = (float)sqrt(12 * initial_noise * deviation / rank),
    };
    return true;
}

size_t pk_mf_row_offset(const pk_mf_model *model, uint32_t row)
{
    return (size_t)row * model->stride;
}

size_t pk_mf_bias_offset(const pk_mf_model *model, uint32_t row)
{
    return pk_mf_row_offset(model, model->users + model->items) + row;
}

size_t pk_mf_parameter_count(const pk_mf_model *model)
{
    return pk_mf_bias_offset(model, model->biases ? model->users + model->items : 0);
}

void pk_mf_initialise(const pk_mf_model *model, uint64_t seed, float *parameters)
{
    memset(parameters, 0, pk_mf_parameter_count(model) * sizeof(float));
    for (uint32_t row = 0; row < model->users + model->items; row++) {
        pk_random_fill(seed, pk_stream(PK_DRAW_FACTORS, row), model->initial_mean,
                       model->initial_spread, parameters + pk_mf_row_offset(model, row),
                       model->rank);
    }
}

float pk_mf_predict(const pk_mf_model *model, const float *parameters, uint32_t user, uint32_t item)
{
    const float *user_row = parameters + pk_mf_row_offset(model, user);
    const float *item_row = parameters + pk_mf_row_offset(model, model->users + item);
    double prediction = model->baseline;
    for (uint32_t column = 0; column < model->rank; column++) {
        prediction += (double)user_row[column] * item_row[column];
    }
    if (model->biases) {
        prediction += parameters[pk_mf_bias_offset(model, user)];
        prediction += parameters[pk_mf_bias_offset(model, model->users + item)];
    }
    return (float)prediction;
}

static float residual(const pk_mf_model *model, const float *parameters, pk_rating rating)
{
    return pk_mf_predict(model, parameters, rating.user, rating.item) - rating.value;
}

double pk_mf_rmse(const pk_mf_model *model, const float *parameters, const pk_rating *ratings,
                  size_t count)
{
    double squares = 0;
    for (size_t index = 0; index < count; index++) {
        double miss = residual(model, parameters, ratings[index]);
        squares += miss * miss;
    }
    return sqrt(squares / (double)count);
}

void pk_mf_update(const pk_mf_model *model, const pk_mf_rule *rule, pk_rating rating,
                  float *parameters)
{
    const uint32_t rows[2] = {rating.user, model->users + rating.item};
    float miss = residual(model, parameters, rating);
    float *user = parameters + pk_mf_row_offset(model, rows[0]);
    float *item = parameters + pk_mf_row_offset(model, rows[1]);
    for (uint32_t column = 0; column < model->rank; column++) {
        float old_user = user[column];
        user[column] -= rule->step * (miss * item[column] + rule->lambda * old_user);
        item[column] -= rule->step * (miss * old_user + rule->lambda * item[column]);
    }
    for (int side = 0; side < 2 && model->biases; side++) {
        float *bias = parameters + pk_mf_bias_offset(model, rows[side]);
        *bias -= rule->bias_step * (miss + rule->bias_lambda * *bias);
    }
}

double pk_mf_gradient(const pk_mf_model *model, const pk_mf_rule *rule, const float *parameters,
                      const pk_rating *batch, size_t count, float *gradient)
{
    memset(gradient, 0, pk_mf_parameter_count(model) * sizeof(float));
    float weight = 1.0F / (float)count;
    double twice_loss = 0;
    for (size_t index = 0; index < count; index++) {
        const uint32_t rows[2] = {batch[index].user, model->users + batch[index].item};
        float miss = residual(model, parameters, batch[index]);
        twice_loss += (double)miss * miss;
        for (int side = 0; side < 2; side++) {
            size_t own = pk_mf_row_offset(model, rows[side]);
            const float *other = parameters + pk_mf_row_offset(model, rows[1 - side]);
            for (uint32_t column = 0; column < model->rank; column++) {
                float factor = parameters[own + column];
                gradient[own + column] += weight * (miss * other[column] + rule->lambda * factor);
                twice_loss += (double)rule->lambda * factor * factor;
            }
            if (model->biases) {
                size_t bias = pk_mf_bias_offset(model, rows[side]);
                gradient[bias] += weight * (miss + rule->bias_lambda * parameters[bias]);
                twice_loss += (double)rule->bias_lambda * parameters[bias] * parameters[bias];
            }
        }
    }
    return twice_loss / 2 / (double)count;
}
