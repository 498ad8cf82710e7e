/* A run's summary, for people. */
#pragma once

#include "formats/json.h"

void pd_report_run(const json_t *summary);
