#include "base/curve.h"

#include <math.h>
#include <stdbool.h>

PdCurve *pd_curve_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(PdPoint));
}

void pd_curve_add(PdCurve *curve, double x, double y)
{
    PdPoint point = {x, y};
    g_array_append_val(curve, point);
}

guint pd_curve_find(const PdCurve *curve, double x)
{
    guint low = 0;
    guint high = curve->len;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        if (pd_curve_point(curve, middle).x <= x) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

static double between(PdPoint left, PdPoint right, double x)
{
    return left.y + (right.y - left.y) * (x - left.x) / (right.x - left.x);
}

double pd_curve_at(const PdCurve *curve, double x)
{
    guint index = pd_curve_find(curve, x);
    PdPoint left = pd_curve_point(curve, index);
    if (x <= left.x || index + 1 == curve->len) {
        return left.y;
    }
    return between(left, pd_curve_point(curve, index + 1), x);
}

static bool line_fits(const PdCurve *curve, guint first, guint last, double tolerance)
{
    for (guint i = first + 1; i < last; i++) {
        PdPoint point = pd_curve_point(curve, i);
        double line = between(pd_curve_point(curve, first), pd_curve_point(curve, last), point.x);
        if (fabs(line - point.y) > tolerance * fabs(point.y)) {
            return false;
        }
    }
    return true;
}

PdCurve *pd_curve_thin(const PdCurve *curve, double tolerance)
{
    PdCurve *thin = pd_curve_new();
    guint kept = 0;
    for (guint i = 0; i < curve->len; i++) {
        if (i == 0 || i + 1 == curve->len || !line_fits(curve, kept, i + 1, tolerance)) {
            g_array_append_val(thin, g_array_index(curve, PdPoint, i));
            kept = i;
        }
    }
    return thin;
}
