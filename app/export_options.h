// What the options of `kmc export` mean for one run.
#ifndef KMC_APP_EXPORT_OPTIONS_H
#define KMC_APP_EXPORT_OPTIONS_H

#include "app/options.h"
#include "io/picture/picture.h"

bool export_choose_frame(const ExportOptions *options, const Model *model, FrameChoice *choice,
                         Error *error);
bool export_choose_style(const ExportOptions *options, const Model *model, PictureStyle *style,
                         Error *error);

#endif
