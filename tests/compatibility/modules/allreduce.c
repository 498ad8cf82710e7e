/* Two ranks sum the buffer on the first and copy it back, as patterns or as explicit sends. */
#include <paddock/allreduce.h>

static PdPlan *plan_pair(void *lists_sends, const PdAllreduceView *view)
{
    const PdHost *host = view->host;
    PdPlan *plan = host->plan_new(PD_ALLREDUCE, view->group->ranks, 1);
    if (*(const bool *)lists_sends) {
        host->plan_add_send(plan, &(PdSend){.from = 1, .count = 1, .op = PD_SEND_REDUCE});
        host->plan_add_send(plan, &(PdSend){.round = 1, .to = 1, .count = 1, .op = PD_SEND_COPY});
        return plan;
    }
    PdPattern tree = {.kind = PD_TREE_REDUCE,
                      .members = 2,
                      .ranks = (const int[]){0, 1},
                      .parent = (const int[]){-1, 0},
                      .count = 1,
                      .pieces = 1};
    host->plan_add_pattern(plan, &tree);
    host->plan_next_phase(plan);
    tree.kind = PD_TREE_BROADCAST;
    host->plan_add_pattern(plan, &tree);
    return plan;
}

static const PdOption options[] = {
    {"sends", PD_OPTION_FLAG, 0, "false", 0, 0, "Whether to list the sends", NULL},
    {0},
};

static const PdAllreduceHooks hooks = {.plan = plan_pair};

PD_EXPORT const PdPolicy paddock_policy = {
    PD_POLICY(PD_POLICY_ALLREDUCE, hooks),
    .name = "old-allreduce",
    .summary = "There and back",
    .state_size = sizeof(bool),
    .options = options,
};
