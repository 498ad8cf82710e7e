/* libFuzzer's entry points, for the target that FUZZ_TARGET names. It must be started in an empty
 * folder, as fuzz.sh does. */
#include "targets.h"

#include <locale.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const Target *set_up(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    for (const Target *target = targets; target->name != NULL; target++) {
        if (g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) == 0) {
            targets_prepare();
            return target;
        }
    }
    g_error("FUZZ_TARGET must name a folder of tests/fuzz/samples");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const Target *target;
    target = target != NULL ? target : set_up();
    g_autoptr(GError) error = NULL;
    target_read(target, bytes, size, &error);
    return 0;
}
