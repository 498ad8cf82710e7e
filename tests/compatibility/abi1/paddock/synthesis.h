/* What `paddock synth` asks of an allreduce policy that can search for plans. */
#ifndef PADDOCK_SYNTHESIS_H
#define PADDOCK_SYNTHESIS_H

#include <stdbool.h>

typedef enum PdPlanForm {
    PD_FORM_GENERAL,   /* any correct plan */
    PD_FORM_TREE,      /* each chunk is summed on one GPU and copied from there */
    PD_FORM_TWO_STAGE, /* the same, and no copy starts before all chunks are summed */
} PdPlanForm;

#define PD_PLAN_FORMS "general|tree|two-stage"

typedef struct PdSynthesisRequest {
    PdPlanForm form;
    int chunks;     /* 0 leaves the choice to the search */
    int most_sends; /* in one candidate of the search at scale */

    bool exact;    /* find the fewest rounds, rather than a short time */
    int conflicts; /* that the solver may spend on one number of rounds */
    /* Takes the exact model in LP format, a piece at a time. May be NULL. */
    void (*write_model)(const char *text, void *data);
    void *data;
    int model_rounds; /* of that model; 0 for the plan's */
} PdSynthesisRequest;

typedef struct PdSynthesisReport {
    char method[96];  /* how the plan was made */
    int candidates;   /* plans weighed, or calls of the solver */
    int least_rounds; /* exact: it is proved that no plan of the form has fewer */
} PdSynthesisReport;

#endif
