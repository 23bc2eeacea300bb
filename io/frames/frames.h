// The stored states of a run's lattices. Pictures and exports know them only as Frames.
#ifndef KMC_FRAMES_FRAMES_H
#define KMC_FRAMES_FRAMES_H

#include "io/hdf5/file.h"
#include "io/hdf5/run_files.h"

typedef struct {
    int point, replica;
    CellRange cells;
    int64_t most_sites; // a larger block is refused, or thinned
    bool may_thin; // to every nth cell along each axis. That keeps its look, but not its positions
} FrameChoice;

// A block of cells of one replica at one time. Its arrays follow the sites of `box`.
typedef struct {
    const Model *model;
    double time;
    Box box;           // of the block; an axis that is cut is not periodic
    int32_t corner[3]; // the block's first cell, in the replica's box
    uint8_t *species;  // those that the user named
    // Each of these is NULL unless the model has it.
    uint32_t *labels;
    int32_t *heights;
    uint8_t *parts;           // indices into model_part_names
    int64_t *molecules;       // equal for the sites of one molecule
    double *displacements[3]; // Cartesian; NAN where there is no tracer
} Frame;

// Keeps the results file open, so a run that goes on does not change what it gives.
typedef struct {
    File file;
    Provenance provenance;
    Model model;
} FrameSource;

// The caller closes the source, also after a failure. `error` also gets the failures of reading.
bool frames_open(FrameSource *source, const char *results_path, Error *error);
void frames_close(FrameSource *source);

// Says why if the file has no lattices.
bool frames_exist(const FrameSource *source, Error *why_not);
// The latest frame. The arena owns its arrays.
bool frames_read(FrameSource *source, FrameChoice choice, Arena *arena, Frame *frame);

// Cartesian, in the replica's box.
void frame_site_position(const Frame *frame, int64_t site, double position[3]);

#endif
