#include "scheduler.h"

#include <algorithm>
#include <memory>
#include <random>
#include <ucontext.h>
#include <unordered_map>
#include <vector>

#include "cuda/atomic"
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

/* One load in this many is stale, of those that may be. */
constexpr unsigned stale_odds = 2;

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
    /* The thread sees every write up to this count of `writes`. */
    uint64_t writes_seen;
    uint64_t writes_told; /* the most that lanes at its next warp barrier have seen */
};

/* The last write to an address in this launch. */
struct Write {
    uint64_t number;
    const Fibre *writer;
    float4 overwritten;
};

std::minstd_rand chance;
fibres_fault fault = FIBRES_KEEP_ALL;
std::vector<std::unique_ptr<Fibre>> pool;
std::vector<Fibre *> ready;
Fibre *current;
ucontext_t launcher;
uint64_t switches;
uint64_t writes;
std::unordered_map<const void *, Write> last_writes;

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

void write_out(const Store &store, const Fibre &writer)
{
    Write &write = last_writes[store.address];
    write.number = ++writes;
    write.writer = &writer;
    memcpy(&write.overwritten, store.address, store.bytes);
    memcpy(store.address, &store.value, store.bytes);
}

/* Where the current thread reads an address from: memory, or at times its value before. */
const void *visible_copy(const void *address)
{
    const auto found = last_writes.find(address);
    if (found == last_writes.end()) {
        return address;
    }
    const Write &write = found->second;
    const bool may_be_stale = write.writer != current && write.number > current->writes_seen;
    return may_be_stale && chance() % stale_odds == 0 ? &write.overwritten : address;
}

void drain()
{
    for (const Store &store : current->private_stores) {
        write_out(store, *current);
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
            write_out(*store, lane_of_warp(lane));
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
    fibre.writes_seen = writes;
    fibre.writes_told = writes;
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
    last_writes.clear();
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
    memcpy(value, visible_copy(address), bytes);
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
        current->writes_seen = writes;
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
        for (unsigned lanes = mask; lanes; lanes &= lanes - 1) {
            Fibre &lane = lane_of_warp(static_cast<unsigned>(__builtin_ctz(lanes)));
            lane.writes_told = std::max(lane.writes_told, current->writes_seen);
        }
        meet_lanes(mask);
        current->writes_seen = std::max(current->writes_seen, current->writes_told);
    }
}

void fibres::acquire()
{
    if (fault != FIBRES_DROP_ACQUIRES) {
        current->writes_seen = writes;
    }
}

/* Only the kernels' unlocks need a release, so the thread's stores wait for a warp barrier too.
 * That is stricter than a GPU, where a fence always covers the thread's own stores. */
void fibres::release()
{
    if (fault != FIBRES_DROP_RELEASES) {
        drain_witnessed();
    }
}

void __nanosleep(unsigned /*duration_ns*/)
{
    yield();
}

unsigned fibres::exchange(unsigned *address, unsigned value)
{
    maybe_yield();
    const unsigned old = *address;
    if (fault != FIBRES_DROP_LOCKS) {
        *address = value;
    }
    return old;
}
