/* A sweep's comparison, for people. */
#pragma once

#include "formats/studies/sweep_folder.h"

void pd_print_comparison(const PdSweep *sweep);
