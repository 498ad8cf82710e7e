#include "cuda/runtime.cuh"

#include <cstdio>
#include <initializer_list>

namespace pk
{

bool succeeded(cudaError_t status, const char *action, pk_error *error)
{
    if (status == cudaSuccess) {
        return true;
    }
    /* Clears the failure, which cuBLAS would take for one of its own next kernel. */
    cudaGetLastError();
    pk_error_kind kind = status == cudaErrorMemoryAllocation ? PK_ERROR_MEMORY : PK_ERROR_DEVICE;
    return PK_FAIL(error, kind, "CUDA failed while %s: %s", action, cudaGetErrorString(status));
}

Stopwatch::~Stopwatch()
{
    for (cudaEvent_t event : {begin, end}) {
        if (event) {
            cudaEventDestroy(event);
        }
    }
}

bool Stopwatch::start(pk_error *error, cudaStream_t stream)
{
    return (begin || succeeded(cudaEventCreate(&begin), "making an event", error)) &&
           (end || succeeded(cudaEventCreate(&end), "making an event", error)) &&
           succeeded(cudaEventRecord(begin, stream), "starting a clock", error);
}

bool Stopwatch::stop(double *elapsed_s, pk_error *error, cudaStream_t stream)
{
    float elapsed_ms = 0;
    bool ok = succeeded(cudaEventRecord(end, stream), "stopping a clock", error) &&
              succeeded(cudaEventSynchronize(end), "running kernels", error) &&
              succeeded(cudaEventElapsedTime(&elapsed_ms, begin, end), "reading a clock", error);
    *elapsed_s = elapsed_ms * 1e-3;
    return ok;
}

/* We use device 0; CUDA_VISIBLE_DEVICES says which GPU that is. */
static bool describe(uint32_t threads, pk_device *device, pk_error *error)
{
    if (threads != 0) {
        return PK_FAIL(error, PK_ERROR_INPUT, "a number of threads applies only to the CPU");
    }
    int count = 0; /* a failed call leaves it unset */
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess || count == 0) {
        return PK_FAIL(error, PK_ERROR_DEVICE, "no usable GPU: %s",
                       status == cudaSuccess ? "CUDA lists none" : cudaGetErrorString(status));
    }
    cudaDeviceProp properties;
    int clock_khz = 0;
    int driver = 0;
    const char *action = "describing the GPU";
    if (!succeeded(cudaGetDeviceProperties(&properties, 0), action, error) ||
        !succeeded(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrMemoryClockRate, 0), action,
                   error) ||
        !succeeded(cudaDriverGetVersion(&driver), action, error)) {
        return false;
    }
    *device = pk_device{};
    snprintf(device->name, sizeof device->name, "%.120s", properties.name);
    snprintf(device->driver, sizeof device->driver, "CUDA driver %d.%d, runtime %d.%d",
             driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    device->is_gpu = true;
    device->processors = static_cast<uint32_t>(properties.multiProcessorCount);
    device->memory_bytes = properties.totalGlobalMem;
    /* The bus, whose width is in bits, moves data on both edges of the clock. */
    device->memory_bytes_per_s = 2 * 1e3 * clock_khz * properties.memoryBusWidth / 8;
    return true;
}

static void *allocate(size_t bytes, pk_error *error)
{
    char action[48];
    snprintf(action, sizeof action, "allocating %zu bytes", bytes);
    void *block = nullptr;
    if (!succeeded(cudaMalloc(&block, PK_MAX(bytes, 1)), action, error)) {
        return nullptr;
    }
    if (!succeeded(cudaMemset(block, 0, bytes), action, error)) {
        cudaFree(block);
        return nullptr;
    }
    return block;
}

static void release(void *block)
{
    cudaFree(block);
}

static bool copy(void *to, const void *from, size_t bytes, pk_error *error)
{
    return succeeded(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying memory", error);
}

} // namespace pk

const pk_runtime pk_cuda_runtime = {pk::describe, pk::allocate, pk::release, pk::copy};
