/* A device that kernels run on, and its memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/error.h"

enum {
    PK_MAX_THREADS = 1024
};

typedef struct {
    char name[128];   /* "NVIDIA H100 80GB HBM3", or "AMD EPYC (2 threads, AVX2)" */
    char driver[128]; /* the software between us and it */
    bool is_gpu;
    uint32_t processors; /* CPU threads in use, or a GPU's multiprocessors */
    uint64_t memory_bytes;
    double memory_bytes_per_s; /* the peak that the device reports; 0 if it reports none */
} pk_device;

typedef struct {
    /* Fails if the device is not there. `threads` is for a CPU, where 0 means all that the
     * process may use; a GPU takes only 0. */
    bool (*describe)(uint32_t threads, pk_device *device, pk_error *error);
    /* Returns zeroed device memory, aligned for any vector load. */
    void *(*allocate)(size_t bytes, pk_error *error);
    void (*release)(void *block);
    /* Either end may be on the host or the device. Waits for the kernels before it. */
    bool (*copy)(void *to, const void *from, size_t bytes, pk_error *error);
} pk_runtime;

extern const pk_runtime pk_cpu_runtime;

/* Device blocks that are released together. Start one as `{.runtime = &pk_cpu_runtime}`. */
typedef struct {
    const pk_runtime *runtime;
    struct pk_arena_block *blocks;
    bool failed; /* once set, every later request fails too, so check once after several */
} pk_arena;

/* Returns a device copy of `contents`, or zeroes if that is NULL. NULL on failure. */
void *pk_arena_add(pk_arena *arena, const void *contents, size_t bytes, pk_error *error);

/* Releases every block, leaving the arena ready for use again. */
void pk_arena_clear(pk_arena *arena);
