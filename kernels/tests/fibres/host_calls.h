/* The CUDA runtime's calls for devices, memory and events, on the host. Part of cuda_runtime.h. */
#pragma once

enum {
    cudaDevAttrMemoryClockRate,
    cudaDevAttrComputeCapabilityMajor,
    cudaDevAttrComputeCapabilityMinor,
};
enum {
    cudaMemcpyDefault
};

struct cudaDeviceProp {
    const char *name = "CPU fibres";
    int multiProcessorCount = fibres::multiprocessors;
    size_t totalGlobalMem = size_t{1} << 30;
    int memoryBusWidth = 0;
};

using cudaEvent_t = std::chrono::steady_clock::time_point *;

inline const char *cudaGetErrorString(cudaError_t status)
{
    return status == cudaErrorMemoryAllocation ? "out of memory"
                                               : "the grid is empty, too large or stuck";
}

inline cudaError_t cudaGetLastError()
{
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 1;
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int /*device*/)
{
    *properties = {};
    return cudaSuccess;
}

/* The fibres pass for Hopper, or for the major compute capability in FIBRES_GENERATION. */
inline cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int /*device*/)
{
    *value = 0;
    if (attribute == cudaDevAttrComputeCapabilityMajor) {
        const char *generation = getenv("FIBRES_GENERATION");
        *value = generation ? atoi(generation) : 9;
    }
    return cudaSuccess;
}

inline cudaError_t cudaDriverGetVersion(int *version)
{
    *version = 0;
    return cudaSuccess;
}

inline cudaError_t cudaMalloc(void **block, size_t bytes)
{
    return posix_memalign(block, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline void cudaFree(void *block)
{
    free(block);
}

inline cudaError_t cudaMemset(void *block, int value, size_t bytes)
{
    memset(block, value, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, int /*kind*/)
{
    memcpy(to, from, bytes);
    return cudaSuccess;
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = new std::chrono::steady_clock::time_point;
    return cudaSuccess;
}

inline void cudaEventDestroy(cudaEvent_t event)
{
    delete event;
}

inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/ = nullptr)
{
    *event = std::chrono::steady_clock::now();
    return cudaSuccess;
}

inline cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/)
{
    return cudaSuccess;
}

inline cudaError_t cudaEventElapsedTime(float *elapsed_ms, cudaEvent_t begin, cudaEvent_t end)
{
    *elapsed_ms = std::chrono::duration<float, std::milli>(*end - *begin).count();
    return cudaSuccess;
}
