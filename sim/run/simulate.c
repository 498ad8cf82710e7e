#include "run/simulate.h"

#include "formats/output.h"
#include "formats/summary.h"
#include "formats/traces.h"
#include "formats/yaml.h"
#include "run/staging.h"
#include "run/training_data.h"
#include "train/train.h"

static bool write_in(const char *folder, const char *name, char *text, GError **error)
{
    g_autofree char *owned = text;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return pd_text_write(path, owned, error);
}

json_t *pd_simulation_work(void *simulation, PdPulse *pulse, GError **error)
{
    const PdSimulation *run = simulation;
    if (!pd_training_data_load(run->scenario, error)) {
        return NULL;
    }
    PdSink sink = {0};
    PdTraces *traces = NULL;
    if (run->folder != NULL &&
        (traces = pd_traces_open(run->folder, run->scenario, &sink, error)) == NULL) {
        return NULL;
    }
    if (traces != NULL) {
        pd_traces_guard(traces, pulse);
    }
    g_autoptr(GError) fault = NULL;
    g_autoptr(PdResults) results = pd_train(run->scenario, &sink, pulse, &fault);
    if (traces != NULL && !pd_traces_close(traces, error)) {
        return NULL;
    }
    if (results == NULL) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    json_auto_t *summary = pd_summary_new(run->scenario, results);
    if (run->folder != NULL &&
        (!write_in(run->folder, "scenario.yaml", pd_yaml_text(run->document), error) ||
         !write_in(run->folder, "summary.json", pd_json_text(summary), error))) {
        return NULL;
    }
    return g_steal_pointer(&summary);
}

json_t *pd_simulate(PdSimulation simulation, bool force, const char *label, GError **error)
{
    g_autoptr(PdStaging) staging = NULL;
    if (simulation.folder != NULL) {
        staging = pd_staging_new(simulation.folder, &pd_run_kind, force, error);
        if (staging == NULL) {
            return NULL;
        }
        simulation.folder = staging->path;
    }
    json_auto_t *summary = pd_child_call(pd_simulation_work, &simulation, label, error);
    return summary != NULL && (staging == NULL || pd_staging_commit(staging, error))
               ? g_steal_pointer(&summary)
               : NULL;
}
