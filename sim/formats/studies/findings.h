/* What a baseline's checks found, written for people and for CI servers. */
#pragma once

#include "formats/studies/baseline_file.h"

typedef struct {
    const PdCheck *check;
    double old; /* NAN if there was none */
    PdReading new;
    const char *fault;   /* why it fails; NULL if it passes. Texts are interned. */
    const char *parting; /* where its runs part from the baseline's; may be NULL */
    bool is_broken;      /* it gave no value */
} PdFinding;

/* All take a GArray of PdFinding. */
int pd_findings_failed(const GArray *findings);
char *pd_findings_text(const GArray *findings);
char *pd_findings_markdown(const char *name, const GArray *findings);
char *pd_findings_junit(const char *name, const GArray *findings);
json_t *pd_findings_json(const char *name, const GArray *findings);
