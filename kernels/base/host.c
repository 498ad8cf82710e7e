#include "base/host.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

/* Those of x86-64. Elsewhere they cost only some padding. */
enum {
    CACHE_LINE_BYTES = 64,
    HUGE_PAGE_BYTES = 2 << 20
};

bool pk_host_is_wide(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

void *pk_host_array(size_t count, size_t element_bytes, pk_error *error)
{
    void *array = calloc(PK_MAX(count, 1), element_bytes);
    if (!array) {
        pk_error_set(error, PK_ERROR_MEMORY, "out of memory for %zu elements of %zu bytes", count,
                     element_bytes);
    }
    return array;
}

double pk_host_now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void read_processor_name(char name[static 80])
{
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file) {
        return;
    }
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (sscanf(line, "model name : %79[^\n]", name) == 1) {
            break;
        }
    }
    fclose(file);
}

static uint32_t usable_threads(void)
{
    cpu_set_t usable;
    if (sched_getaffinity(0, sizeof usable, &usable) != 0) {
        return PK_MAX_THREADS; /* it fails only if there are more processors than a set holds */
    }
    return (uint32_t)CPU_COUNT(&usable);
}

static uint64_t system_figure(int name)
{
    long figure = sysconf(name);
    return figure > 0 ? (uint64_t)figure : 0;
}

static bool describe(uint32_t threads, pk_device *device, pk_error *error)
{
    if (threads > PK_MAX_THREADS) {
        return PK_FAIL(error, PK_ERROR_INPUT, "%u threads asked for, but the most is %d", threads,
                       PK_MAX_THREADS);
    }
    *device = (pk_device){
        .processors = threads ? threads : usable_threads(),
        .memory_bytes = system_figure(_SC_PHYS_PAGES) * system_figure(_SC_PAGESIZE),
    };
    char processor[80] = "CPU";
    read_processor_name(processor);
    snprintf(device->name, sizeof device->name, "%s (%u thread%s%s)", processor, device->processors,
             device->processors == 1 ? "" : "s", pk_host_is_wide() ? ", AVX2" : "");
    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(device->driver, sizeof device->driver, "%.30s %.64s", system.sysname,
                 system.release);
    }
    return true;
}

static void *allocate(size_t bytes, pk_error *error)
{
    size_t alignment = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES;
    bool may_fit = bytes < system_figure(_SC_PHYS_PAGES) * system_figure(_SC_PAGESIZE);
    void *block = NULL;
    /* The system would promise more than it has, and kill us when the block is zeroed. */
    if (!may_fit || posix_memalign(&block, alignment, PK_MAX(bytes, 1)) != 0) {
        pk_error_set(error, PK_ERROR_MEMORY, "the host has no room for %zu bytes", bytes);
        return NULL;
    }
    if (alignment == HUGE_PAGE_BYTES) {
        /* Random rows miss the TLB on small pages. This is advice, and may be refused. */
        madvise(block, bytes, MADV_HUGEPAGE);
    }
    return memset(block, 0, bytes);
}

static bool copy(void *to, const void *from, size_t bytes, pk_error *error)
{
    (void)error;
    memcpy(to, from, bytes);
    return true;
}

const pk_runtime pk_cpu_runtime = {describe, allocate, free, copy};
