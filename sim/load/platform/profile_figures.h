/* Reads what one profile says itself, apart from the profile that it is like. */
#pragma once

#include "io/node.h"
#include "scenario/profile.h"

/* Puts the map's figures over those that `profile` has from its `like`, if any, and works out the
 * parts that are then still missing. Removes `timings` from the map. */
bool pd_profile_figures_read(PdNode *map, PdProfile *profile, GError **error);

/* The same for a few figures, which need not make a whole profile. */
bool pd_profile_figures_change(PdNode *map, PdProfile *profile, GError **error);
