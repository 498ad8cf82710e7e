#include <stdio.h>
#include <string.h>

#include "kernels/mf.h"

static const char *const schedule_names[PK_SCHEDULE_COUNT] = {
    [PK_SCHEDULE_AUTO] = "auto",
    [PK_SCHEDULE_EDGE_LOCKED] = "edge-locked",
    [PK_SCHEDULE_NODE_LOCKED] = "node-locked",
    [PK_SCHEDULE_MATCHING_EDGE] = "matching-edge",
    [PK_SCHEDULE_MATCHING_NODE] = "matching-node",
    [PK_SCHEDULE_SUBGRAPH] = "subgraph",
    [PK_SCHEDULE_DIAGONAL] = "diagonal",
    [PK_SCHEDULE_BLOCK_DIAGONAL] = "block-diagonal",
    [PK_SCHEDULE_HYBRID] = "hybrid",
    [PK_SCHEDULE_HOGWILD] = "hogwild",
};

const char *pk_schedule_name(pk_schedule schedule)
{
    return schedule_names[schedule];
}

bool pk_schedule_parse(const char *name, pk_schedule *schedule, pk_error *error)
{
    char known[160] = "";
    for (pk_schedule candidate = 0; candidate < PK_SCHEDULE_COUNT; candidate++) {
        if (strcmp(name, schedule_names[candidate]) == 0) {
            *schedule = candidate;
            return true;
        }
        size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "",
                 schedule_names[candidate]);
    }
    return PK_FAIL(error, PK_ERROR_INPUT, "no schedule is called '%.40s'; choose from %s", name,
                   known);
}

pk_mf_options pk_mf_default_options(void)
{
    /* The step, decay and lambda were measured together with the initial values in model.c. */
    return (pk_mf_options){
        .schedule = PK_SCHEDULE_AUTO,
        .rank = 32,
        .epochs = 20,
        .step = 0.06,
        .decay = 0.4,
        .lambda = 0.04,
        .seed = 1,
    };
}

pk_mf_rule pk_mf_epoch_rule(const pk_mf_options *options, const pk_mf_model *model, uint32_t epoch)
{
    /* Scaling the ratings by s scales the factors by sqrt(s) and the biases by s. */
    double step = options->step / (1 + options->decay * epoch);
    return (pk_mf_rule){
        .step = (float)(step / model->deviation),
        .lambda = (float)(options->lambda * model->deviation),
        .bias_step = (float)step,
        .bias_lambda = (float)options->lambda,
    };
}
