#include "base/random.h"

/* The multipliers and key increments published with Philox, as in cuRAND's header. */
static const uint64_t multiplier[2] = {0xD2511F53, 0xCD9E8D57};
static const uint32_t key_increment[2] = {0x9E3779B9, 0xBB67AE85};

pk_draw pk_random(uint64_t seed, uint64_t stream, uint64_t position)
{
    uint32_t key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    pk_draw state = {{(uint32_t)position, (uint32_t)(position >> 32), (uint32_t)stream,
                      (uint32_t)(stream >> 32)}};
    for (int round = 0; round < 10; round++) {
        uint64_t first = multiplier[0] * state.word[0];
        uint64_t second = multiplier[1] * state.word[2];
        state = (pk_draw){{(uint32_t)(second >> 32) ^ state.word[1] ^ key[0], (uint32_t)second,
                           (uint32_t)(first >> 32) ^ state.word[3] ^ key[1], (uint32_t)first}};
        key[0] += key_increment[0];
        key[1] += key_increment[1];
    }
    return state;
}

void pk_random_fill(uint64_t seed, uint64_t stream, float mean, float spread, float *values,
                    uint64_t count)
{
    for (uint64_t first = 0; first < count; first += 4) {
        pk_draw draw = pk_random(seed, stream, first / 4);
        for (uint64_t word = 0; word < 4 && first + word < count; word++) {
            values[first + word] = mean + spread * pk_centred(draw.word[word]);
        }
    }
}
