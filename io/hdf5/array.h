// Datasets of fixed-size items, stored in chunks that each have a checksum.
#ifndef KMC_HDF5_ARRAY_H
#define KMC_HDF5_ARRAY_H

#include "io/hdf5/file.h"

enum { MAX_RANK = 7, DEFLATE_LEVEL = 1 };

typedef struct {
    const char *name;
    hid_t type; // in memory and in the file
    int rank;
    hsize_t shape[MAX_RANK];
    hsize_t pitch;    // of rank 2: items from one row to the next in memory; 0 if they touch
    const void *fill; // the item in parts that are never written; NULL for zeros
    bool is_plain;    // stored with no chunks or checksums, for speed; only the digest guards it
    int packed_after; // if not 0, it is compressed, and a chunk is one item long on that many axes
} Array;

// Part of an array. In memory it has no gaps.
typedef struct {
    hsize_t start[MAX_RANK], count[MAX_RANK];
} Block;

hsize_t block_item_count(const Block *block, int rank);

// The first chunk: as many whole trailing axes as fit in about a megabyte.
Block array_chunk(const Array *array);

// The caller releases the dataset.
hid_t array_create(File *file, const Array *array);
void array_write_block(File *file, hid_t dataset, const Array *array, const Block *block,
                       const void *data);

// These move a whole array, and add it to the file's digest. Reading checks the shape.
void array_store(File *file, hid_t dataset, const Array *array, const void *data);
void array_write(File *file, const Array *array, const void *data);
void array_read(File *file, const Array *array, void *data);
// Likewise, for one row that is not on the host whole. `move` fills or takes each piece in turn,
// and fails the file if it cannot.
typedef struct {
    void (*move)(File *file, const void *context, size_t first_byte, void *piece, size_t bytes);
    const void *context;
} Pieces;

void array_write_pieces(File *file, const Array *array, Pieces pieces);
void array_read_pieces(File *file, const Array *array, Pieces pieces);
// Needs only the name, type and rank of the array, and leaves the digest alone.
void array_read_block(File *file, const Array *array, const Block *block, void *data);
// Likewise, with `strides` items from one of the block's to the next, along each axis.
void array_read_strided(File *file, const Array *array, const Block *block, const hsize_t *strides,
                        void *data);
// The rank and shape of a stored array, which is no larger than its file, so that it is safe to
// allocate. Zeros after a failure.
Array array_describe(File *file, const char *name);
// With no such bound. Lattices may be compressed, and the padding of a small box is not stored.
Array array_describe_sparse(File *file, const char *name);

// Lists of strings, padded to one length: HDF5 has no checksum for strings of variable length.
void texts_write(File *file, const char *name, const char *const *texts, int count);
// The arena owns the list. It is empty after a failure.
const char **texts_read(File *file, const char *name, Arena *arena, int *count);
// A list of one. "" after a failure.
const char *text_read(File *file, const char *name, Arena *arena);

#endif
