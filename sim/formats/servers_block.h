/* Reads a job's parameter servers and tasks, and checks that its policies make sense together. */
#pragma once

#include "formats/job_block.h"

/* The job's GPUs, workload and policies have been read. */
bool pd_servers_read(const PdJobKeys *keys, const PdPlatform *platform, PdJobSpec *job,
                     GError **error);
