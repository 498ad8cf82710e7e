/* Checks a model in XGBoost's JSON before XGBoost loads it. XGBoost checks types and lengths, but
 * follows any index that it is given. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Whether a string holds one round of regression trees with numerical splits of `width` inputs. */
bool trees_are_sound(const json_t *text, size_t width);
