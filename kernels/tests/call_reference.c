#include "tests/call_reference.h"

#include <math.h>

#include "tests/check.h"

static double dot(const double *left, const double *right, size_t count)
{
    double sum = 0;
    for (size_t index = 0; index < count; index++) {
        sum += left[index] * right[index];
    }
    return sum;
}

static void add_scaled(double *total, double scale, const double *addend, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        total[index] += scale * addend[index];
    }
}

/* Returns the logarithm of the denominator. */
static double softmax(const double *input, double *result, size_t count)
{
    double total = 0;
    for (size_t index = 0; index < count; index++) {
        total += exp(input[index]);
    }
    for (size_t index = 0; index < count; index++) {
        result[index] = exp(input[index]) / total;
    }
    return log(total);
}

static void multiply_row(const pk_operation *product, double *const *arrays, size_t row)
{
    size_t n = (size_t)product->n;
    size_t k = (size_t)product->k;
    const double *weights = arrays[PK_OTHER_INPUT] + row / (size_t)product->m * n * k;
    for (size_t column = 0; column < n; column++) {
        arrays[PK_RESULT][row * n + column] =
            dot(arrays[PK_INPUT] + row * k, weights + column * k, k);
    }
}

static void attend_with_query(const pk_operation *operation, double *const *arrays, size_t query,
                              double *weights)
{
    size_t m = (size_t)operation->m;
    size_t n = (size_t)operation->n;
    size_t k = (size_t)operation->k;
    size_t width = (size_t)operation->value_dim;
    size_t heads = (size_t)operation->heads;
    size_t kv_heads = (size_t)operation->kv_heads;
    size_t sequence = query / m / heads;
    size_t kv_head = query / m % heads * kv_heads / heads;
    size_t first_key = (sequence * kv_heads + kv_head) * n;
    size_t seen = operation->causal ? query % m + 1 + n - m : n;
    double scale = 1 / sqrt(operation->k);
    const double *asked = arrays[PK_INPUT] + query * k;
    const double *keys = arrays[PK_KEYS] + first_key * k;
    const double *values = arrays[PK_VALUES] + first_key * width;
    double *result = arrays[PK_RESULT] + query * width;
    for (size_t key = 0; key < seen; key++) {
        weights[key] = scale * dot(asked, keys + key * k, k);
    }
    arrays[PK_STATISTICS][query] = softmax(weights, weights, seen);
    for (size_t key = 0; key < seen; key++) {
        add_scaled(result, weights[key], values + key * width, width);
    }
    if (operation->kind == PK_OP_ATTENTION_FWD) {
        return;
    }
    /* Raising a score moves the result towards that key's value, in proportion to its weight. */
    const double *incoming = arrays[PK_RESULT_GRADIENT] + query * width;
    double of_result = dot(incoming, result, width);
    for (size_t key = 0; key < seen; key++) {
        double slope = weights[key] * (dot(incoming, values + key * width, width) - of_result);
        add_scaled(arrays[PK_INPUT_GRADIENT] + query * k, scale * slope, keys + key * k, k);
        add_scaled(arrays[PK_KEY_GRADIENT] + (first_key + key) * k, scale * slope, asked, k);
        add_scaled(arrays[PK_VALUE_GRADIENT] + (first_key + key) * width, weights[key], incoming,
                   width);
    }
}

static void normalise_row(const pk_operation *norm, double *const *arrays, size_t row)
{
    size_t n = (size_t)norm->n;
    const double *input = arrays[PK_INPUT] + row * n;
    const double *weights = arrays[PK_WEIGHTS];
    const double *biases = arrays[PK_BIASES];
    double mean = 0;
    for (size_t column = 0; column < n && biases; column++) {
        mean += input[column] / norm->n;
    }
    double deviation = sqrt(dot(input, input, n) / norm->n - mean * mean + PK_NORM_EPSILON);
    arrays[PK_STATISTICS][2 * row] = mean;
    arrays[PK_STATISTICS][2 * row + 1] = 1 / deviation;
    for (size_t column = 0; column < n; column++) {
        arrays[PK_RESULT][row * n + column] =
            (input[column] - mean) / deviation * weights[column] + (biases ? biases[column] : 0);
    }
    if (!arrays[PK_RESULT_GRADIENT]) {
        return;
    }
    /* By the chain rule, through the mean and the deviation. */
    const double *incoming = arrays[PK_RESULT_GRADIENT] + row * n;
    double of_mean = 0;
    double of_deviation = 0;
    for (size_t column = 0; column < n; column++) {
        double normalised = (input[column] - mean) / deviation;
        of_deviation -= incoming[column] * weights[column] * normalised / deviation;
        arrays[PK_WEIGHT_GRADIENT][column] += incoming[column] * normalised;
        if (biases) {
            of_mean -= incoming[column] * weights[column] / deviation;
            arrays[PK_WEIGHT_GRADIENT][n + column] += incoming[column];
        }
    }
    for (size_t column = 0; column < n; column++) {
        arrays[PK_INPUT_GRADIENT][row * n + column] =
            incoming[column] * weights[column] / deviation + of_mean / norm->n +
            of_deviation * (input[column] - mean) / deviation / norm->n;
    }
}

/* Loshchilov and Hutter's algorithm 2, at step 100. */
static void step_adam(double *const *arrays, size_t index)
{
    double gradient = arrays[PK_WEIGHT_GRADIENT][index];
    double *first = &arrays[PK_FIRST_MOMENT][index];
    double *second = &arrays[PK_SECOND_MOMENT][index];
    double *weight = &arrays[PK_WEIGHTS][index];
    *first = 0.9 * *first + 0.1 * gradient;
    *second = 0.999 * *second + 0.001 * gradient * gradient;
    double unbiased_first = *first / (1 - pow(0.9, 100));
    double unbiased_second = *second / (1 - pow(0.999, 100));
    *weight -= 1e-3 * (unbiased_first / (sqrt(unbiased_second) + 1e-8) + 1e-2 * *weight);
}

static void map_value(pk_operation_kind kind, double *const *arrays, size_t index)
{
    if (kind == PK_OP_ADAM) {
        step_adam(arrays, index);
        return;
    }
    double x = arrays[PK_INPUT][index];
    double *result = &arrays[PK_RESULT][index];
    if (kind == PK_OP_GELU) {
        *result = x / 2 * (1 + tanh(sqrt(2 / acos(-1)) * (x + 0.044715 * pow(x, 3))));
    } else if (kind == PK_OP_SILU_MUL) {
        *result = x / (1 + exp(-x)) * arrays[PK_OTHER_INPUT][index];
    } else {
        *result = x + arrays[PK_OTHER_INPUT][index];
    }
}

void reference_call(const pk_operation *operation, double *const arrays[PK_ROLE_COUNT])
{
    pk_operation_kind kind = operation->kind;
    size_t rows = (size_t)(operation->batch * operation->m);
    size_t n = (size_t)operation->n;
    if (kind == PK_OP_ATTENTION_FWD || kind == PK_OP_ATTENTION_BWD) {
        double *weights = test_array(n, sizeof *weights);
        for (size_t query = 0; query < rows * (size_t)operation->heads; query++) {
            attend_with_query(operation, arrays, query, weights);
        }
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        if (kind == PK_OP_GEMM || kind == PK_OP_BMM) {
            multiply_row(operation, arrays, row);
        } else if (kind == PK_OP_SOFTMAX) {
            softmax(arrays[PK_INPUT] + row * n, arrays[PK_RESULT] + row * n, n);
        } else if (kind >= PK_OP_LAYERNORM_FWD && kind <= PK_OP_RMSNORM_BWD) {
            normalise_row(operation, arrays, row);
        } else {
            for (size_t column = 0; column < n; column++) {
                map_value(kind, arrays, row * n + column);
            }
        }
    }
}
