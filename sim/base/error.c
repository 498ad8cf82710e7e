#include "base/error.h"

GQuark pd_error_quark(void)
{
    return g_quark_from_static_string("paddock-error");
}

G_GNUC_PRINTF(3, 0)
static void set_error(GError **error, int code, const char *format, va_list arguments)
{
    g_propagate_error(error, g_error_new_valist(PD_ERROR, code, format, arguments));
}

bool pd_refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, PD_ERROR_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool pd_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, PD_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool pd_refuse_at(GError **error, PdPlace place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, PD_ERROR_INPUT, format, arguments);
    va_end(arguments);
    return pd_locate(error, place);
}

bool pd_locate(GError **error, PdPlace place)
{
    if (place.file != NULL && place.line > 0) {
        g_prefix_error(error, "%s:%d: ", place.file, place.line);
    } else if (place.file != NULL) {
        g_prefix_error(error, "%s: ", place.file);
    }
    return false;
}

int pd_exit_status(const GError *error)
{
    if (error->domain == PD_ERROR) {
        return error->code;
    }
    return error->domain == G_OPTION_ERROR ? PD_ERROR_INPUT : PD_ERROR_FAILED;
}
