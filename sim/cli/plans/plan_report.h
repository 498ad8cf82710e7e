/* Shows the summaries of run/certificate.h to people. */
#pragma once

#include "cli/command.h"

#define PD_FLAG_LINK_PLOT                                                                          \
    {                                                                                              \
        "plot", 0, "FILE", "Draw link use over time, as .png, .svg or .pdf"                        \
    }

/* Refuses a flag's file if it exists, unless --force is given. */
bool pd_flag_check_output(const PdArguments *arguments, const char *name, GError **error);

/* Its sizes and replicas; and its time, bound, cut and gap if it has them. */
void pd_report_plan(const json_t *summary);

/* Draws the summary's link use, if --plot asks for it. */
bool pd_plot_link_use(const PdArguments *arguments, json_t *summary, GError **error);
