// A model in words and tables, for a person.
#ifndef KMC_APP_DESCRIBE_H
#define KMC_APP_DESCRIBE_H

#include <stdio.h>

#include "physics/model/model.h"

// Sites, shells and symmetry.
void describe_lattice(FILE *stream, const Model *model);
// Each process's events per cell and rate.
void describe_processes(FILE *stream, const Model *model);

#endif
