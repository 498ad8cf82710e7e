/* The dense step's kernels other than the matrix product, with the contracts in pk_dense_backend.
 * Each reads and writes its data once. */
#pragma once

#include <cmath>

#include "cuda/dense.cuh"

namespace pk
{

struct Activation {
    pk_matrix outputs;
    const float *biases;
    bool relu;
};

/* One thread for every four values. Rows of whole float4s take the vector path. */
__global__ void activate_rows(const Activation job)
{
    const size_t columns = job.outputs.columns;
    const size_t count = job.outputs.rows * columns;
    const size_t first = 4 * thread_index();
    const auto finish = [&job](float value, size_t column) {
        value += job.biases[column];
        return job.relu && value < 0 ? 0.0F : value;
    };
    if (columns % 4 == 0 && first < count) {
        float4 *values = reinterpret_cast<float4 *>(job.outputs.values + first);
        const float4 old = *values;
        const size_t column = first % columns;
        *values = make_float4(finish(old.x, column), finish(old.y, column + 1),
                              finish(old.z, column + 2), finish(old.w, column + 3));
        return;
    }
    for (size_t index = first; index < first + 4 && index < count; index++) {
        job.outputs.values[index] = finish(job.outputs.values[index], index % columns);
    }
}

struct CrossEntropy {
    pk_matrix logits;
    const uint32_t *labels;
    float *losses;
};

/* One warp a row. */
__global__ void cross_entropy_rows(const CrossEntropy job)
{
    const size_t row = thread_index() / warp_lanes;
    if (row >= job.logits.rows) {
        return;
    }
    const uint32_t lane = threadIdx.x % warp_lanes;
    const uint32_t columns = job.logits.columns;
    float *values = job.logits.values + row * columns;
    float largest = -INFINITY;
    for (uint32_t column = lane; column < columns; column += warp_lanes) {
        largest = fmaxf(largest, values[column]);
    }
    for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
        largest = fmaxf(largest, __shfl_xor_sync(whole_warp, largest, distance, warp_lanes));
    }
    float total = 0;
    for (uint32_t column = lane; column < columns; column += warp_lanes) {
        total += expf(values[column] - largest);
    }
    total = sum_across<warp_lanes>(whole_warp, total);
    for (uint32_t column = lane; column < columns; column += warp_lanes) {
        const float shifted = values[column] - largest;
        float slope = expf(shifted) / total;
        if (column == job.labels[row]) {
            job.losses[row] = logf(total) - shifted;
            slope -= 1;
        }
        values[column] = slope / static_cast<float>(job.logits.rows);
    }
}

struct Deactivation {
    pk_matrix deltas;
    const float *outputs;
    float *sums;
};

/* A strip is one 32-byte sector wide: the narrowest that wastes no bandwidth, so that even a narrow
 * layer gives many blocks without the atomics that would make its sums vary. */
constexpr unsigned strip_columns = 8;
constexpr unsigned strip_rows = block_threads / strip_columns;
constexpr unsigned loads_in_flight = 8;

/* Masks the thread's rows of one column, and returns their sum. */
__device__ inline float deactivate_column(const Deactivation &job, size_t column, size_t first_row)
{
    const size_t step = size_t{strip_rows} * job.deltas.columns;
    const size_t end = size_t{job.deltas.rows} * job.deltas.columns;
    float sum = 0;
    for (size_t first = first_row * job.deltas.columns + column; first < end;
         first += loads_in_flight * step) {
        float deltas[loads_in_flight];
        for (unsigned load = 0; load < loads_in_flight; load++) {
            const size_t index = first + load * step;
            const float delta = index < end ? job.deltas.values[index] : 0;
            const float output = index < end && job.outputs ? job.outputs[index] : 1;
            deltas[load] = output > 0 ? delta : 0;
        }
        for (unsigned load = 0; load < loads_in_flight; load++) {
            if (first + load * step < end && job.outputs) {
                job.deltas.values[first + load * step] = deltas[load];
            }
            sum += deltas[load];
        }
    }
    return sum;
}

/* One block a strip of columns. */
__global__ void deactivate_strips(const Deactivation job)
{
    __shared__ float partial_sums[strip_rows][strip_columns];
    const unsigned across = threadIdx.x % strip_columns;
    const unsigned down = threadIdx.x / strip_columns;
    const size_t column = size_t{blockIdx.x} * strip_columns + across;
    const bool is_inside = column < job.deltas.columns;
    partial_sums[down][across] = is_inside ? deactivate_column(job, column, down) : 0;
    __syncthreads();
    if (down == 0 && is_inside) {
        float sum = 0;
        for (unsigned part = 0; part < strip_rows; part++) {
            sum += partial_sums[part][across];
        }
        job.sums[column] = sum;
    }
}

struct Update {
    pk_momentum_rule rule;
    const float *gradient;
    float *velocity;
    float *parameters;
    size_t count;
};

/* The streaming kernels take four floats a thread; the last thread's may be cut short. */
__device__ inline float4 load_four(const float *array, size_t first, size_t count)
{
    if (first + 4 <= count) {
        return *reinterpret_cast<const float4 *>(array + first);
    }
    const auto at = [&](size_t index) { return index < count ? array[index] : 0.0F; };
    return make_float4(at(first), at(first + 1), at(first + 2), 0);
}

__device__ inline void store_four(float *array, size_t first, size_t count, float4 values)
{
    if (first + 4 <= count) {
        *reinterpret_cast<float4 *>(array + first) = values;
        return;
    }
    const float tail[] = {values.x, values.y, values.z};
    for (unsigned index = 0; index < 3; index++) {
        if (first + index < count) {
            array[first + index] = tail[index];
        }
    }
}

__global__ void update_with_momentum(const Update job)
{
    const size_t first = 4 * thread_index();
    const float4 parameters = load_four(job.parameters, first, job.count);
    const float4 push =
        blend(1, load_four(job.gradient, first, job.count), job.rule.weight_decay, parameters);
    const float4 speed =
        blend(job.rule.momentum, load_four(job.velocity, first, job.count), 1, push);
    store_four(job.velocity, first, job.count, speed);
    store_four(job.parameters, first, job.count, blend(1, parameters, -job.rule.step, speed));
}

struct Sum {
    float *total;
    const float *addend;
    size_t count;
};

__global__ void sum_into(const Sum job)
{
    const size_t first = 4 * thread_index();
    const float4 total = load_four(job.total, first, job.count);
    const float4 addend = load_four(job.addend, first, job.count);
    store_four(job.total, first, job.count, blend(1, total, 1, addend));
}

} // namespace pk
