// The loops that the tiled methods hand to a processor.
#ifndef KMC_TILES_TASK_H
#define KMC_TILES_TASK_H

typedef enum {
    TASK_THIN_REGIONS, // with a ThinningJob; the rest take a RelaxationJob
    TASK_DRAW_CLOCKS,
    TASK_LIST_TILES,
    TASK_RELAX_TILES,
    TASK_PUBLISH_EVENTS,
    TASK_COMMIT_TILES,
} TaskKind;

enum { TASK_KIND_COUNT = TASK_COMMIT_TILES + 1 };

#endif
