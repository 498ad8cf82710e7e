/* What the host offers every module: checked memory, a clock, and vector units. */
#pragma once

#include "kernels/device.h"

#define PK_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PK_MAX(a, b) ((a) > (b) ? (a) : (b))

/* A loop is written once as PK_INLINE and wrapped twice, plainly and as PK_WIDE, and
 * pk_host_is_wide picks the wrapper. Neither fuses multiplies with adds, so they agree exactly. */
#define PK_INLINE static inline __attribute__((always_inline))
#ifdef __x86_64__
#define PK_WIDE __attribute__((target("avx2")))
#else
#define PK_WIDE
#endif

bool pk_host_is_wide(void);

/* calloc that reports its failure, and succeeds for a count of 0. */
void *pk_host_array(size_t count, size_t element_bytes, pk_error *error);

/* A monotonic clock. */
double pk_host_now_s(void);
