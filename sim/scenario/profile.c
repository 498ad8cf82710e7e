#include "scenario/profile.h"

#include <math.h>

double pd_profile_speed(const PdProfile *profile)
{
    const pk_cost_part *parts = profile->costs.parts;
    double flop_s = parts[PK_KERNEL_PRODUCT_FP32].rates.flop_s;
    double byte_s = parts[PK_KERNEL_ADD].rates.byte_s[PK_COST_KNOTS - 1];
    return flop_s > 0 && byte_s > 0 ? 1 / sqrt(flop_s * byte_s) : 0;
}
