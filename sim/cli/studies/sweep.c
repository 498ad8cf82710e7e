#include "cli/studies/study_flags.h"
#include "formats/shipped.h"

#include <stdio.h>

static bool run(const PdArguments *arguments, GError **error)
{
    const char *folder = pd_flag_text(arguments, "out");
    int parallel = 0;
    if (folder == NULL || *folder == '\0') {
        return pd_refuse(error, "name a folder for the results with --out DIR");
    }
    PdNode *document = pd_shipped_load(pd_operands(arguments)[0], PD_SHIPPED_STUDY, error);
    g_autoptr(PdStudy) study =
        document != NULL ? pd_study_with_flags(document, arguments, error) : NULL;
    if (study == NULL || !pd_flag_jobs(arguments, &parallel, error)) {
        return false;
    }
    g_autoptr(PdRunner) runner = pd_runner_new(folder, parallel, study->timeout_s);
    PdSweepSettings settings = {.force = pd_flag_is_set(arguments, "force"),
                                .warn = pd_print_warning};
    g_autoptr(PdSweep) sweep = pd_sweep_run(study, runner, &settings, error);
    if (sweep == NULL) {
        return false;
    }
    fprintf(stderr, "%d new runs; %d rows in %s/results.csv\n", runner->ran,
            pd_sweep_row_count(sweep), folder);
    return pd_sweep_report(sweep, arguments, error);
}

const PdCommand pd_sweep_command = {
    "sweep",
    "STUDY",
    1,
    1,
    "Run a study's variants over its grid and seeds, or resume it",
    "sweep study.yaml --out out/study\n"
    "sweep study.yaml --out out/quick --seeds 2 --set stop.steps=100",
    (const PdFlag[]){
        {"out", 0, "DIR", "The sweep's folder; runs in it that still hold are not done again"},
        PD_FLAG_JOBS,
        PD_FLAG_SEEDS,
        PD_FLAG_SET,
        PD_FLAG_PRICE,
        PD_FLAG_TIMEOUT,
        PD_FLAG_JSON,
        {"force", 0, NULL, "Start afresh, also over another study's sweep"},
        {0}},
    run,
};
