/* Checks what the PyTorch process answers. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* The answer in `line`, which has all that its request's kind needs, of the right types. It fails
 * with words that follow "the learner PROGRAM ", also if the answer reports an error. */
json_t *pd_torch_answer_read(const json_t *request, const char *line, GError **error);

/* JSON has no NaN or infinity, so they come as null. */
double pd_torch_number(const json_t *value);
