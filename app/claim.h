// Decides what a job may do with a folder that may already hold a run.
#ifndef KMC_APP_CLAIM_H
#define KMC_APP_CLAIM_H

#include "app/run_folder.h"

// Locks the folder if it exists. If it holds the same job, `job` takes over that run's state.
// Anything else in it is refused, unless `overwrite` is set.
bool claim_folder(RunFolder *folder, Job *job, bool overwrite, Error *error);

#endif
