// What the unit tests share. Includes cmocka, after the headers that it needs.
#ifndef KMC_UNIT_SUPPORT_H
#define KMC_UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "physics/model/model.h"

// Fails the test if the text is not a valid model. The caller frees the model.
void load_model(const char *text, Model *model);

#endif
