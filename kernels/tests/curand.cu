/* The host's random streams against cuRAND's own header, compiled for the host. Needs no GPU. */
#define QUALIFIERS static inline __host__ __device__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#include <curand_kernel.h>
#pragma GCC diagnostic pop

extern "C" {
#include "base/random.h"
#include "tests/check.h"
}

static void the_host_draws_what_curand_draws()
{
    const uint64_t seed = 0x123456789ABCDEF;
    for (uint32_t index = 0; index < 100; index++) {
        uint64_t stream = pk_stream(PK_DRAW_EPOCH_ORDER, index);
        uint64_t position = uint64_t{index} << index % 40;
        curandStatePhilox4_32_10_t state;
        curand_init(seed, stream, 4 * position, &state);
        uint4 bits = curand4(&state);
        pk_draw draw = pk_random(seed, stream, position);
        CHECK(draw.word[0] == bits.x && draw.word[1] == bits.y && draw.word[2] == bits.z &&
              draw.word[3] == bits.w);
    }
}

int main()
{
    RUN(the_host_draws_what_curand_draws);
    return test_finish();
}
