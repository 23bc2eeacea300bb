// One web page about a run, which needs no script, network or other file.
#ifndef KMC_REPORT_REPORT_H
#define KMC_REPORT_REPORT_H

#include "physics/base/error.h"

bool report_write(const char *path, const char *results_path, Error *error);

#endif
