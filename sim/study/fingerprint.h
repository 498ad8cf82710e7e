/* A digest of all that a run's result depends on besides its seed, so that a sweep knows which of
 * its finished runs still hold. */
#pragma once

#include "formats/node.h"
#include "scenario/scenario.h"

typedef struct {
    char text[17];
} PdFingerprint;

/* Remembers the digests of files, each of which is read once. */
typedef struct PdFingerprinter PdFingerprinter;

PdFingerprinter *pd_fingerprinter_new(void);
void pd_fingerprinter_free(PdFingerprinter *self);

/* Covers the resolved document, the files and policy modules that it names, the shipped link kinds
 * and GPU profiles, and this program. */
PdFingerprint pd_fingerprint(PdFingerprinter *self, const PdNode *document,
                             const PdScenario *scenario);
