#include "kernels/cost.h"

#include <math.h>

#include "base/host.h"

/* All assumed: the shares of a datasheet's peaks that large products, streams and scattered rows
 * reach, and the time from one short kernel to the next. */
static const double product_share = 0.7;
static const double stream_share = 0.85;
static const double scatter_share = 0.5;
static const double launch_s = 5e-6;

const char *pk_kernel_name(pk_kernel kernel)
{
    static const char *const names[PK_KERNEL_COUNT] = {
        [PK_KERNEL_MLP] = "mlp",
        [PK_KERNEL_FACTORISATION] = "factorisation",
        [PK_KERNEL_UPDATE] = "update",
        [PK_KERNEL_REDUCTION] = "reduction",
    };
    return names[kernel];
}

static bool is_positive(double figure)
{
    return isfinite(figure) && figure > 0;
}

bool pk_cost_from_datasheet(pk_cost_model *model, const pk_datasheet *sheet, pk_error *error)
{
    if (!is_positive(sheet->flops_per_s) || !is_positive(sheet->memory_bytes_per_s) ||
        sheet->memory_bytes == 0) {
        return PK_FAIL(error, PK_ERROR_INPUT,
                       "a datasheet of %g FLOP/s, %g bytes/s and %g bytes: each must be above 0",
                       sheet->flops_per_s, sheet->memory_bytes_per_s, (double)sheet->memory_bytes);
    }
    *model = (pk_cost_model){.memory_bytes = sheet->memory_bytes};
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        double share = kernel == PK_KERNEL_FACTORISATION ? scatter_share : stream_share;
        model->rates[kernel].call_s = launch_s;
        for (int knot = 0; knot < PK_COST_KNOTS; knot++) {
            model->rates[kernel].byte_s[knot] = 1 / (share * sheet->memory_bytes_per_s);
        }
    }
    pk_cost_rates *mlp = &model->rates[PK_KERNEL_MLP];
    mlp->flop_s = 1 / (product_share * sheet->flops_per_s);
    mlp->value_s = sizeof(float) * mlp->byte_s[0];
    return true;
}

bool pk_cost_speed_up(pk_cost_model *model, double speedup, pk_error *error)
{
    if (!is_positive(speedup)) {
        return PK_FAIL(error, PK_ERROR_INPUT, "the speedup is %g, but must be above 0", speedup);
    }
    model->measured = model->measured && speedup == 1;
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        pk_cost_rates *rates = &model->rates[kernel];
        rates->call_s /= speedup;
        rates->flop_s /= speedup;
        rates->value_s /= speedup;
        for (int knot = 0; knot < PK_COST_KNOTS; knot++) {
            rates->byte_s[knot] /= speedup;
        }
    }
    return true;
}

bool pk_cost_check(const pk_cost_model *model, pk_error *error)
{
    for (pk_kernel kernel = 0; kernel < PK_KERNEL_COUNT; kernel++) {
        const pk_cost_rates *rates = &model->rates[kernel];
        double least = fmin(rates->call_s, fmin(rates->flop_s, rates->value_s));
        double total = rates->call_s + rates->flop_s + rates->value_s;
        for (int knot = 0; knot < PK_COST_KNOTS; knot++) {
            least = fmin(least, rates->byte_s[knot]);
            total += rates->byte_s[knot];
        }
        if (least < 0 || !is_positive(total)) {
            return PK_FAIL(error, PK_ERROR_INPUT,
                           "the rates of '%s' must be finite, at least 0, and not all 0",
                           pk_kernel_name(kernel));
        }
    }
    return model->memory_bytes > 0 ||
           PK_FAIL(error, PK_ERROR_INPUT, "the device's memory must be above 0 bytes");
}

static double byte_s_at(const pk_cost_rates *rates, double reused_bytes)
{
    double place = log2(fmax(reused_bytes / PK_COST_FIRST_KNOT_BYTES, 1));
    place = fmin(place, PK_COST_KNOTS - 1);
    int below = PK_MIN((int)place, PK_COST_KNOTS - 2);
    double past = place - below;
    return (1 - past) * rates->byte_s[below] + past * rates->byte_s[below + 1];
}

double pk_cost_s(const pk_cost_rates *rates, pk_work work)
{
    return work.calls * rates->call_s + work.flops * rates->flop_s + work.values * rates->value_s +
           work.bytes * byte_s_at(rates, work.reused_bytes);
}

double pk_cost_update_s(const pk_cost_model *model, size_t parameters)
{
    return pk_cost_s(&model->rates[PK_KERNEL_UPDATE], pk_update_work(parameters));
}

double pk_cost_reduction_s(const pk_cost_model *model, double bytes)
{
    return pk_cost_s(&model->rates[PK_KERNEL_REDUCTION], pk_reduction_work(bytes));
}
