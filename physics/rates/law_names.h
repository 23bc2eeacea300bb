// How the energy change of an event scales its rate. law.h has the formulas.
#ifndef KMC_RATES_LAW_NAMES_H
#define KMC_RATES_LAW_NAMES_H

typedef enum { LAW_CONSTANT, LAW_METROPOLIS, LAW_GLAUBER, LAW_COUNT } Law;

extern const char *const law_names[LAW_COUNT];

#endif
