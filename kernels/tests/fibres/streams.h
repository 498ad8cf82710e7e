/* Streams, graphs and ordinary launches, on the host. Part of cuda_runtime.h. Work runs as soon as
 * it is queued, unless its stream is being recorded. */
#pragma once

namespace fibres
{

using Graph = std::vector<std::function<cudaError_t()>>;

struct Stream {
    Graph *recording = nullptr;
};

/* Published: the limits of a block. The second is that of the GPUs with the least, from Ampere on,
 * and a kernel must ask for any more than the third. */
constexpr unsigned most_block_threads = 1024;
constexpr size_t most_shared_bytes = 99 << 10;
constexpr size_t usual_shared_bytes = 48 << 10;

alignas(16) inline char shared_memory[most_shared_bytes];
inline size_t shared_bytes; /* of the kernel that is running */
inline std::map<const void *, size_t> shared_bytes_asked;

inline cudaError_t enqueue(Stream *stream, const std::function<cudaError_t()> &work)
{
    if (stream && stream->recording) {
        stream->recording->push_back(work);
        return cudaSuccess;
    }
    return work();
}

} // namespace fibres

using cudaStream_t = fibres::Stream *;
using cudaGraph_t = fibres::Graph *;
using cudaGraphExec_t = fibres::Graph *;

enum {
    cudaStreamCaptureModeRelaxed
};
enum {
    cudaFuncAttributeMaxDynamicSharedMemorySize
};

template <class Job> cudaError_t cudaFuncSetAttribute(void (*kernel)(Job), int /*name*/, int bytes)
{
    if (static_cast<size_t>(bytes) > fibres::most_shared_bytes) {
        return cudaErrorLaunchFailure;
    }
    fibres::shared_bytes_asked[reinterpret_cast<const void *>(kernel)] = static_cast<size_t>(bytes);
    return cudaSuccess;
}

template <class Job>
cudaError_t cudaLaunchKernel(void (*kernel)(Job), unsigned blocks, unsigned threads,
                             void **arguments, size_t shared_bytes, cudaStream_t stream)
{
    const size_t asked = fibres::shared_bytes_asked[reinterpret_cast<const void *>(kernel)];
    if (threads > fibres::most_block_threads ||
        (shared_bytes > fibres::usual_shared_bytes && shared_bytes > asked)) {
        return cudaErrorLaunchFailure;
    }
    const Job job = *static_cast<Job *>(*arguments);
    return fibres::enqueue(stream, [=] {
        fibres::shared_bytes = shared_bytes;
        return fibres::launch([&] { kernel(job); }, blocks, threads, false);
    });
}

inline cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    *stream = new fibres::Stream;
    return cudaSuccess;
}

inline void cudaStreamDestroy(cudaStream_t stream)
{
    delete stream;
}

inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream, int /*mode*/)
{
    stream->recording = new fibres::Graph;
    return cudaSuccess;
}

inline cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    *graph = stream->recording;
    stream->recording = nullptr;
    return cudaSuccess;
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *instance, cudaGraph_t graph,
                                        void * /*failed_node*/, char * /*log*/, size_t /*room*/)
{
    *instance = new fibres::Graph(*graph);
    return cudaSuccess;
}

inline cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t /*stream*/)
{
    for (const auto &work : *instance) {
        const cudaError_t status = work();
        if (status != cudaSuccess) {
            return status;
        }
    }
    return cudaSuccess;
}

inline void cudaGraphDestroy(cudaGraph_t graph)
{
    delete graph;
}

inline void cudaGraphExecDestroy(cudaGraphExec_t instance)
{
    delete instance;
}
