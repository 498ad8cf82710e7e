/* The simulator's side of PdHost. Every `host` given to these is the head of a PdInstance. */
#pragma once

#include <paddock/host.h>

extern const PdHost pd_services;
