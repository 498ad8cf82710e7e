#include "kernels/error.h"

#include <stdarg.h>
#include <stdio.h>

void pk_error_set(pk_error *error, pk_error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->kind = kind;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}
