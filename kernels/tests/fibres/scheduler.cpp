#include "scheduler.h"

#include <memory>
#include <random>
#include <ucontext.h>
#include <vector>

#include "cuda_runtime.h"

uint1 threadIdx;
uint1 blockIdx;

namespace
{

constexpr unsigned warp_lanes = 32;
constexpr size_t stack_bytes = 64 << 10;

/* One memory access in this many gives way, and one in this many drains the thread's stores. */
constexpr unsigned yield_odds = 4;
constexpr unsigned drain_odds = 8;

/* Far more than any test needs, so that a lock that is never freed fails and does not hang. */
constexpr uint64_t most_switches = 30'000'000;

struct Store {
    void *address;
    size_t bytes;
    float4 value;
    unsigned witnesses; /* the lanes that its thread has met since, whose fences cover it */
};

struct Fibre;
using Barrier = std::vector<Fibre *>; /* those who wait */

struct Fibre {
    ucontext_t context;
    std::unique_ptr<char[]> stack{new char[stack_bytes]};
    unsigned index;
    std::vector<Store> private_stores;
    /* Used in turn, so that a lane one shuffle ahead does not overwrite what another has to read.
     */
    uint32_t offers[2];
    unsigned shuffles;
    Barrier group; /* of the lanes that start with this one */
};

std::minstd_rand chance;
fibres_fault fault = FIBRES_KEEP_ALL;
std::vector<std::unique_ptr<Fibre>> pool;
std::vector<Fibre *> ready;
Fibre *current;
ucontext_t launcher;
uint64_t switches;

struct Grid {
    const std::function<void()> *kernel;
    unsigned first_block;
    unsigned block_threads;
    unsigned threads;
    unsigned finished;
    Barrier barrier;
    std::vector<Barrier> block_barriers;
} grid;

/* Saves the caller, and resumes a ready fibre, or the launcher if there is none. */
void switch_from(ucontext_t *caller)
{
    ucontext_t *next = &launcher;
    if (!ready.empty() && ++switches < most_switches) {
        std::swap(ready[chance() % ready.size()], ready.back());
        current = ready.back();
        ready.pop_back();
        threadIdx.x = current->index % grid.block_threads;
        blockIdx.x = grid.first_block + current->index / grid.block_threads;
        next = &current->context;
    }
    if (next != caller) {
        swapcontext(caller, next);
    }
}

void yield()
{
    ready.push_back(current);
    switch_from(&current->context);
}

void drain()
{
    for (const Store &store : current->private_stores) {
        memcpy(store.address, &store.value, store.bytes);
    }
    current->private_stores.clear();
}

void meet(Barrier &barrier, unsigned parties)
{
    barrier.push_back(current);
    if (barrier.size() == parties) {
        ready.insert(ready.end(), barrier.begin(), barrier.end());
        barrier.clear();
    }
    switch_from(&current->context);
}

Fibre &lane_of_warp(unsigned lane)
{
    return *pool[current->index / warp_lanes * warp_lanes + lane];
}

void meet_lanes(unsigned mask)
{
    meet(lane_of_warp(static_cast<unsigned>(__builtin_ctz(mask))).group,
         static_cast<unsigned>(__builtin_popcount(mask)));
}

/* Drains the stores of the warp that a barrier has ordered before this thread. */
void drain_witnessed()
{
    const unsigned own_lane = 1U << current->index % warp_lanes;
    for (unsigned lane = 0; lane < warp_lanes; lane++) {
        std::vector<Store> &stores = lane_of_warp(lane).private_stores;
        auto store = stores.begin();
        for (; store != stores.end() && (store->witnesses & own_lane); ++store) {
            memcpy(store->address, &store->value, store->bytes);
        }
        stores.erase(stores.begin(), store);
    }
}

void run_thread()
{
    (*grid.kernel)();
    drain();
    grid.finished++;
    switch_from(&current->context);
}

void start(Fibre &fibre, unsigned index)
{
    fibre.index = index;
    fibre.shuffles = 0;
    fibre.group.clear();
    fibre.private_stores.clear();
    getcontext(&fibre.context);
    fibre.context.uc_stack.ss_sp = fibre.stack.get();
    fibre.context.uc_stack.ss_size = stack_bytes;
    fibre.context.uc_link = nullptr;
    makecontext(&fibre.context, run_thread, 0);
    ready.push_back(&fibre);
}

bool run_blocks(const std::function<void()> &kernel, unsigned first, unsigned blocks,
                unsigned threads)
{
    grid = {&kernel, first, threads, blocks * threads, 0, {}, std::vector<Barrier>(blocks)};
    ready.clear();
    switches = 0;
    for (unsigned index = 0; index < grid.threads; index++) {
        if (index == pool.size()) {
            pool.push_back(std::make_unique<Fibre>());
        }
        start(*pool[index], index);
    }
    switch_from(&launcher);
    return grid.finished == grid.threads;
}

} // namespace

void fibres_reset(uint64_t seed, fibres_fault new_fault)
{
    chance.seed(seed);
    fault = new_fault;
}

cudaError_t fibres::launch(const std::function<void()> &kernel, unsigned blocks, unsigned threads,
                           bool together)
{
    bool ok = blocks > 0 && (!together || blocks <= multiprocessors);
    const unsigned at_once = together ? blocks : 1;
    for (unsigned first = 0; first < blocks && ok; first += at_once) {
        ok = run_blocks(kernel, first, at_once, threads);
    }
    grid.kernel = nullptr;
    return ok ? cudaSuccess : cudaErrorLaunchFailure;
}

void fibres::maybe_yield()
{
    if (chance() % drain_odds == 0) {
        drain();
    }
    if (chance() % yield_odds == 0) {
        yield();
    }
}

void fibres::load(void *value, const void *address, size_t bytes)
{
    maybe_yield();
    memcpy(value, address, bytes);
    for (const Store &store : current->private_stores) {
        if (store.address == address) {
            memcpy(value, &store.value, bytes);
        }
    }
}

void fibres::store(void *address, const void *value, size_t bytes)
{
    maybe_yield();
    Store store = {address, bytes, {}, 0};
    memcpy(&store.value, value, bytes);
    current->private_stores.push_back(store);
}

uint32_t fibres::shuffle(unsigned mask, uint32_t bits, unsigned from_lane)
{
    const unsigned turn = current->shuffles++ % 2;
    current->offers[turn] = bits;
    meet_lanes(mask);
    return lane_of_warp(from_lane).offers[turn];
}

void fibres::sync_grid()
{
    if (fault != FIBRES_DROP_GRID_BARRIERS) {
        drain();
        meet(grid.barrier, grid.threads);
    }
}

void __syncthreads()
{
    if (fault != FIBRES_DROP_BLOCK_BARRIERS) {
        meet(grid.block_barriers[current->index / grid.block_threads], grid.block_threads);
    }
}

void __syncwarp(unsigned mask)
{
    if (fault != FIBRES_DROP_WARP_BARRIERS) {
        for (Store &store : current->private_stores) {
            store.witnesses |= mask;
        }
        meet_lanes(mask);
    }
}

/* Only the kernels' unlocks need a release, so the thread's stores wait for a warp barrier too.
 * That is stricter than a GPU, where a fence always covers the thread's own stores. */
void __threadfence()
{
    if (fault != FIBRES_DROP_FENCES) {
        drain_witnessed();
    }
}

void __nanosleep(unsigned /*duration_ns*/)
{
    yield();
}

unsigned atomicCAS(unsigned *address, unsigned expected, unsigned desired)
{
    fibres::maybe_yield();
    const unsigned old = *address;
    if (old == expected && fault != FIBRES_DROP_LOCKS) {
        *address = desired;
    }
    return old;
}
