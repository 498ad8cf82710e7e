/* The nodes' memory, cores and NICs, and the out-of-band streams that load them. */
#pragma once

typedef struct PdHostsSpec PdHostsSpec;

/* NULL is fine. */
void pd_hosts_spec_free(PdHostsSpec *spec);
