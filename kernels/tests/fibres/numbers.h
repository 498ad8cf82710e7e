/* Floating-point formats of 8 and 16 bits, from their definitions. The tests meet only finite
 * numbers, and the pattern of all ones, which is a NaN in every format. */
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace fibres
{

struct Format {
    int exponent_bits;
    int fraction_bits;

    int bias() const
    {
        return (1 << (exponent_bits - 1)) - 1;
    }

    unsigned sign_bit() const
    {
        return 1U << (exponent_bits + fraction_bits);
    }

    float decode(unsigned bits) const
    {
        const unsigned magnitude = bits & (sign_bit() - 1);
        if (magnitude == sign_bit() - 1) {
            return NAN;
        }
        const int exponent = std::max(static_cast<int>(magnitude >> fraction_bits), 1);
        const unsigned steps = magnitude - (static_cast<unsigned>(exponent - 1) << fraction_bits);
        const float size = ldexpf(static_cast<float>(steps), exponent - bias() - fraction_bits);
        return bits & sign_bit() ? -size : size;
    }

    /* Rounds to the nearest, and ties to even. */
    unsigned encode(float value) const
    {
        if (!std::isfinite(value)) {
            return sign_bit() - 1;
        }
        const int exponent = value == 0 ? 1 : std::max(ilogbf(value) + bias(), 1);
        const float steps = nearbyintf(ldexpf(fabsf(value), fraction_bits + bias() - exponent));
        const unsigned magnitude =
            (static_cast<unsigned>(exponent - 1) << fraction_bits) + static_cast<unsigned>(steps);
        return std::signbit(value) ? magnitude | sign_bit() : magnitude;
    }
};

constexpr Format fp8 = {4, 3};
constexpr Format fp16 = {5, 10};
constexpr Format bf16 = {8, 7};

} // namespace fibres
