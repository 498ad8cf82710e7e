/* An external batch policy for pair.yaml that takes its answer from a file that it imports. */
#pragma once

#include "snapshot.h"

/* With the batches 50 + shift and 50 - shift, the slow GPU is done 3 ms a sample sooner. */
#define SHIFTED_TIME_S(shift) (PAIR_TIME_S - 20 * 0.003 * (shift))

/* Writes FOLDER/scenario.yaml, and FOLDER/bin/policy.sh, which imports FOLDER/lib/shift.sh. It
 * keeps a log, which it reads too. Before it answers, it runs and removes FOLDER/hook-N, if this is
 * the log's N-th start. The hook stands for a user at work, so it is not watched as the policy is.
 */
void write_scripted(const char *folder);
void write_shift(const char *folder, int shift);
