/* The kernels of call.h up to Adam, in the plainest C and in double precision. They share no code
 * with the back ends. */
#pragma once

#include "kernels/call.h"

/* `arrays` has one for each role of the call, and NULL for the others. Those that the call does not
 * fill must be zeroed. A backward kernel does its forward one's work too. */
void reference_call(const pk_operation *operation, double *const arrays[PK_ROLE_COUNT]);
