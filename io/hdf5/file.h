// An HDF5 file that is either written once and then published, or read.
// The first failure sticks: later calls do no harm, and closing the file reports it.
#ifndef KMC_HDF5_FILE_H
#define KMC_HDF5_FILE_H

#include <hdf5.h>

#include "physics/base/arena.h"

typedef enum { FILE_CHECKPOINT, FILE_RESULTS, FILE_SNAPSHOTS, FILE_EXPORT, FILE_ANY } FileKind;

typedef struct {
    hid_t id;
    FileKind kind; // when reading; FILE_ANY if it is none of the others
    const char *path;
    const char *temporary_path; // NULL when reading
    uint64_t size;              // bytes, when reading
    uint64_t digest;            // of the arrays written or read since the last seal
    uint64_t unsent;            // bytes written since the disk was last told to start
    bool failed;
    Error *error;
    Arena arena; // for anything that is needed until the file is closed
} File;

void file_create(File *file, const char *path, FileKind kind, Error *error);
// Puts the file in place, on the disk, or leaves no trace of it. The file that it replaces is kept
// as `previous_path`, unless that is NULL.
bool file_publish(File *file, const char *previous_path);

// Has the disk start on a large file while the rest is being written.
void file_note_written(File *file, uint64_t bytes);

void file_open(File *file, const char *path, FileKind kind, Error *error);
bool file_close(File *file);

// Takes what an HDF5 function returned, and gives it back. A negative number fails the file.
hid_t file_check(File *file, hid_t returned);
// Fails the file as damaged unless `holds`. False if the file has failed, now or before.
bool file_require(File *file, bool holds);
// Closes an HDF5 object of any type, if it was opened.
void file_release(File *file, hid_t object);
void file_add_group(File *file, const char *name);

// Fletcher-32 passes a chunk that a failing disk has zeroed along with its checksum. So all that
// kmc reads back also goes into a digest, which is stored under `name` and compared on reading.
void file_seal(File *file, const char *name);
void file_check_seal(File *file, const char *name);

// `data` holds `count` items, or one that is stored as a scalar if `count` is 0.
typedef struct {
    const char *name;
    hid_t type;
    hsize_t count;
    const void *data;
} Attribute;

// A UTF-8 string of `size` bytes, or H5T_VARIABLE. The caller releases it.
hid_t text_type(File *file, size_t size);
void attribute_write(File *file, hid_t object, Attribute attribute);
void attribute_write_text(File *file, hid_t object, const char *name, const char *text);
// Whole numbers on the root group.
void attribute_write_number(File *file, const char *name, uint64_t number);
// Cut to 31 bytes. The file owns it.
const char *attribute_read_word(File *file, const char *name);
uint64_t attribute_read_number(File *file, const char *name);

#endif
