#include "train/hosts/hosts.h"

#include <math.h>

PdHosts *pd_hosts_new(PdWorld *world)
{
    (void)world;
    return NULL;
}

void pd_hosts_free(PdHosts *hosts)
{
    (void)hosts;
}

double pd_hosts_extra_work_s(const PdHosts *hosts, const PdWorker *worker)
{
    (void)hosts, (void)worker;
    return 0;
}

double pd_hosts_server_slowdown(const PdHosts *hosts, int node)
{
    (void)hosts, (void)node;
    return 1;
}

double pd_hosts_steady_until(const PdHosts *hosts)
{
    (void)hosts;
    return INFINITY;
}

void pd_hosts_report(const PdHosts *hosts, GArray *figures)
{
    (void)hosts, (void)figures;
}
