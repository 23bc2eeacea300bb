// `include`: other files that are a part of a model.
#ifndef KMC_CONFIG_INCLUDE_H
#define KMC_CONFIG_INCLUDE_H

#include "io/config/named_file.h"

// The source's text as one tree, with all that it includes merged in. The arena owns the tree.
bool setting_parse_with_includes(const ModelSource *source, Arena *arena, Setting *root,
                                 Error *error);

#endif
