/* Gives a graph that was built link by link the port numbers that routing spreads flows by. */
#pragma once

#include "cluster/topology.h"

/* Numbers the NICs along the leaves, and gives all else in a node its nearest NIC's number, so that
 * d-mod-k spreads flows as it does in a cluster of node groups. */
void pd_ports_number(PdTopology *topology);
