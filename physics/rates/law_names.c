#include "physics/rates/law_names.h"

const char *const law_names[LAW_COUNT] = {
    [LAW_CONSTANT] = "constant",
    [LAW_METROPOLIS] = "metropolis",
    [LAW_GLAUBER] = "glauber",
};
