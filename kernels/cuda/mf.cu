/* The factorisation back end on a GPU: picks the kernels for a rank, and launches them. */
#include <initializer_list>

#include "cuda/mf_walks.cuh"

namespace pk
{
namespace
{

using Kernel = void (*)(pk_mf_job);

struct Kernels {
    unsigned lanes;
    unsigned widest_stride;
    Kernel walks[PK_WALK_COUNT]; /* in the order of pk_walk */
    Kernel measure;
};

template <unsigned Lanes, unsigned Vectors> constexpr Kernels kernels_of()
{
    using W = Worker<Lanes, Vectors>;
    return {
        Lanes,
        4 * Lanes * Vectors,
        {walk_unlocked<W>, walk_both_locks<W>, walk_user_locks<W>, walk_rounds<W>, walk_streams<W>},
        measure_squares<W>};
}

/* The narrowest worker that holds a row. */
Kernels kernels_for(const pk_mf_model &model)
{
    for (Kernels kernels :
         {kernels_of<8, 1>(), kernels_of<16, 1>(), kernels_of<32, 1>(), kernels_of<32, 2>()}) {
        if (kernels.lanes == pk_mf_gpu_lanes(model.rank) && model.stride <= kernels.widest_stride) {
            return kernels;
        }
    }
    static_assert(4 * 32 * 4 == PK_MF_MAX_RANK, "the widest worker must hold the highest rank");
    return kernels_of<32, 4>();
}

/* One thread for every four columns. */
__global__ void initialise_rows(const pk_mf_job job)
{
    const pk_mf_model &model = job.model;
    const size_t row = thread_index() / (model.stride / 4);
    const size_t position = thread_index() % (model.stride / 4);
    if (row >= model.users + model.items) {
        return;
    }
    uint64_t stream = pk_stream(PK_DRAW_FACTORS, static_cast<uint32_t>(row));
    pk_draw draw = draw_with_curand(job.seed, stream, position);
    for (unsigned word = 0; word < 4; word++) {
        if (4 * position + word < model.rank) {
            job.parameters[4 * thread_index() + word] =
                model.initial_mean + model.initial_spread * pk_centred(draw.word[word]);
        }
    }
}

/* As many workers as are resident at once under every walk, which grid barriers need. */
bool find_appetite(const pk_device *device, const pk_mf_model *model, pk_mf_appetite *appetite,
                   pk_error *error)
{
    const Kernels kernels = kernels_for(*model);
    unsigned blocks = UINT32_MAX;
    for (Kernel kernel : kernels.walks) {
        int fit = 0;
        if (!succeeded(
                cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fit, kernel, block_threads, 0),
                "sizing a grid", error)) {
            return false;
        }
        blocks = PK_MIN(blocks, static_cast<unsigned>(fit));
    }
    uint32_t workers = device->processors * blocks * block_threads / kernels.lanes;
    *appetite = pk_mf_gpu_appetite(workers);
    return workers > 0 || PK_FAIL(error, PK_ERROR_DEVICE, "the kernels do not fit this GPU");
}

bool initialise(const pk_mf_job *job, pk_error *error)
{
    size_t factors = pk_mf_bias_offset(&job->model, 0);
    return launch(initialise_rows, blocks_for(factors / 4), *job, error);
}

bool walk(const pk_mf_job *job, double *elapsed_s, pk_error *error)
{
    const Kernels kernels = kernels_for(job->model);
    /* Barriers cost more with more blocks, and idle ones would only attend them. */
    pk_mf_job narrowed = *job;
    narrowed.workers = PK_MIN(job->workers, job->part.widest_round);
    const unsigned blocks = blocks_for(size_t{narrowed.workers} * kernels.lanes);
    Stopwatch stopwatch;
    return stopwatch.start(error) &&
           launch_together(kernels.walks[job->part.walk], blocks, narrowed, error) &&
           stopwatch.stop(elapsed_s, error);
}

bool measure(const pk_mf_job *job, pk_error *error)
{
    const Kernels kernels = kernels_for(job->model);
    return launch(kernels.measure, blocks_for(size_t{job->workers} * kernels.lanes), *job, error);
}

} // namespace
} // namespace pk

const pk_mf_backend *pk_mf_gpu(pk_error * /*error*/)
{
    static const pk_mf_backend backend = {&pk_cuda_runtime, pk::find_appetite, pk::initialise,
                                          pk::walk, pk::measure};
    return &backend;
}
