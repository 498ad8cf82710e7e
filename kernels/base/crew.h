/* CPU threads that run one function side by side. They exist only during the call, so a process
 * may fork between calls. */
#pragma once

#include "kernels/device.h"

typedef struct {
    struct pk_crew *crew;
    uint32_t index;
    uint32_t count;
} pk_crew_member;

typedef void pk_crew_job(const pk_crew_member *member, const void *context);

/* Runs `job` on `threads` threads, the caller's among them, and waits for all. If a thread cannot
 * be started, none runs the job. */
bool pk_crew_run(uint32_t threads, pk_crew_job *job, const void *context, pk_error *error);

/* Returns once every member has called it, with all their writes visible. */
void pk_crew_barrier(const pk_crew_member *member);

/* One turn of a busy wait. `turns` starts at 0; a long wait gives the core away. */
void pk_crew_pause(uint32_t *turns);

/* Where the member's even share of `total` things begins and ends. */
size_t pk_crew_share_begin(const pk_crew_member *member, size_t total);
size_t pk_crew_share_end(const pk_crew_member *member, size_t total);
