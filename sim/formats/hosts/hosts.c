#include "formats/hosts/hosts.h"

bool pd_hosts_read(PdNode *document, const GPtrArray *jobs, PdScenario *scenario, GError **error)
{
    (void)jobs, (void)scenario;
    return pd_node_get(document, "streams") == NULL || pd_refuse(error, "streams are not modelled");
}
