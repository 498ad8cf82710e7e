/* A sweep's folder while the sweep is under way: who may write in it, and what is cleared away. */
#pragma once

#include "formats/studies/sweep_folder.h"
#include "study/runner.h"

/* Holds a folder against other sweeps until it is closed, or its process ends in any way. */
typedef int PdWorkspaceLock;
void pd_workspace_close(PdWorkspaceLock lock);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(PdWorkspaceLock, pd_workspace_close, -1)

/* Opens the runner's folder, which is new or holds an earlier sweep of the same name. `force`
 * starts afresh, also over another sweep. Failed runs are forgotten, to be tried again, and the
 * earlier tables are removed. Returns -1 on error. */
PdWorkspaceLock pd_workspace_open(PdRunner *runner, const PdSweep *sweep, bool force,
                                  GError **error);

/* Opens it for a process that does a share of the runs for the one that has it open. */
PdWorkspaceLock pd_workspace_join(PdRunner *runner, GError **error);

/* Removes every run but those of two GArrays of PdSetup. */
bool pd_workspace_tidy(PdRunner *runner, const GArray *trials, const GArray *cells, GError **error);
