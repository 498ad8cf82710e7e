#include "scenario/hosts.h"

#include <glib.h>

void pd_hosts_spec_free(PdHostsSpec *spec)
{
    g_free(spec);
}
