/* Stands in for the OpenBLAS back end on a GPU host that lacks it. Only the Makefile uses it. */
#include "kernels/dense.h"

const pk_dense_backend *pk_dense_cpu(pk_error *error)
{
    pk_error_set(error, PK_ERROR_DEVICE, "this program was built without OpenBLAS");
    return NULL;
}
