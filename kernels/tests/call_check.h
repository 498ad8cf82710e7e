/* Runs a call on a back end, and holds every array that it leaves to the reference. */
#pragma once

#include "kernels/dense.h"

/* Reads an array back from the device. NULL on failure. */
double *call_read(pk_dense *dense, const pk_array *array);

/* On false, `test_error` names the array that differs. If `is_replayed`, the call is recorded and
 * replayed, which the back end must be able to do. */
bool call_matches_reference(pk_dense *dense, const pk_operation *operation, bool is_replayed);
