/* A function given by points and straight lines between them. */
#pragma once

#include <glib.h>

typedef struct {
    double x, y;
} PdPoint;

/* A GArray of PdPoint, with x strictly rising. */
typedef GArray PdCurve;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdCurve, g_array_unref)

PdCurve *pd_curve_new(void);
void pd_curve_add(PdCurve *curve, double x, double y);

static inline PdPoint pd_curve_point(const PdCurve *curve, guint index)
{
    return g_array_index(curve, PdPoint, index);
}

static inline PdPoint pd_curve_last(const PdCurve *curve)
{
    return pd_curve_point(curve, curve->len - 1);
}

/* The index of the last point at or before x; 0 if there is none. */
guint pd_curve_find(const PdCurve *curve, double x);

/* The value at x. It stays level beyond both ends. */
double pd_curve_at(const PdCurve *curve, double x);

/* A curve of fewer points that stays within a relative `tolerance` of all the given ones. */
PdCurve *pd_curve_thin(const PdCurve *curve, double tolerance);
