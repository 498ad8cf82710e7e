/* A small real calibration and its profile. Nothing here depends on how fast it ran. */
#include <stdlib.h>
#include <string.h>

#include "kernels/calibrate.h"
#include "tests/check.h"

static bool calibrate(pk_calibration *calibration, pk_calibration_options options)
{
    return pk_calibrate(calibration, pk_dense_cpu(&test_error), pk_mf_cpu(&test_error), &options,
                        &test_error);
}

static const char *profile_of(const pk_calibration *calibration, size_t room)
{
    char *text = test_array(room + 1, 1);
    FILE *stream = fmemopen(text, room, "w");
    if (!stream) {
        return NULL;
    }
    bool written = pk_calibration_write(calibration, stream, &test_error);
    fclose(stream);
    return written ? text : NULL;
}

static void a_calibration_writes_a_whole_profile(void)
{
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    CHECK(calibrate(calibration, (pk_calibration_options){
                                     .threads = 1, .repeats = 2, .largest_bytes = 2 << 20}));
    CHECK(calibration->fit.model.parts[PK_KERNEL_MLP].origin == PK_ORIGIN_MEASURED);
    const char *text = profile_of(calibration, 1 << 16);
    CHECK(text && strstr(text, "version: 2\nsource: \"measured\"\n") == text);
    CHECK(strstr(text, "(1 thread") && strstr(text, "OpenBLAS"));
}

static void names_are_escaped_and_a_full_stream_is_an_error(void)
{
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    strcpy(calibration->device.name, "a\"b\n");
    const char *text = profile_of(calibration, 1 << 16);
    CHECK(text && strstr(text, "device: \"a\\x22b\\x0a\"\n"));
    CHECK(!profile_of(calibration, 16) && test_error_says(PK_ERROR_OUTPUT, "cannot write"));
}

static void bad_options_are_refused(void)
{
    pk_calibration *calibration = test_array(1, sizeof *calibration);
    CHECK_REFUSED(calibrate(calibration, (pk_calibration_options){.repeats = 0}), "0 repeats");
    CHECK_REFUSED(calibrate(calibration, (pk_calibration_options){.repeats = 1}), "sizes");
}

int main(void)
{
    RUN(a_calibration_writes_a_whole_profile);
    RUN(names_are_escaped_and_a_full_stream_is_an_error);
    RUN(bad_options_are_refused);
    return test_finish();
}
