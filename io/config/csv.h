// A table of numbers under a row of names, as spreadsheets save it.
#ifndef KMC_CONFIG_CSV_H
#define KMC_CONFIG_CSV_H

#include "io/config/named_file.h"

// Makes `columns` a group with a list of numbers for each name. The arena owns it.
bool csv_parse(NamedFile file, Arena *arena, Setting *columns, Error *error);

#endif
