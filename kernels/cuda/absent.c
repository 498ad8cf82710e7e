/* Stands in for the CUDA libraries in a build without them, so that callers need no conditions. */
#include "kernels/dense.h"
#include "kernels/mf.h"

static const void *refuse(pk_error *error)
{
    pk_error_set(error, PK_ERROR_DEVICE, "no usable GPU: this program was built without CUDA");
    return NULL;
}

const pk_mf_backend *pk_mf_gpu(pk_error *error)
{
    return refuse(error);
}

const pk_dense_backend *pk_dense_gpu(pk_error *error)
{
    return refuse(error);
}
