// A frame as a file for other programs. No file is replaced by a partial one.
#ifndef KMC_EXPORT_EXPORT_H
#define KMC_EXPORT_EXPORT_H

#include "io/picture/picture.h"

// Of the formats that list the position of every site.
enum { MOST_LISTED_SITES = 50000000 };

bool export_png(const char *path, const Picture *picture, Error *error);
// Extended XYZ.
bool export_xyz(const char *path, const Frame *frame, Error *error);
bool export_vtkhdf(const char *path, const Frame *frame, Error *error);

// Refuses a frame with more than MOST_LISTED_SITES.
bool export_check_listable(const Frame *frame, Error *error);

#endif
