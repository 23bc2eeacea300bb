#include "io/hdf5/array.h"

#include <limits.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 };

static hsize_t product(const hsize_t *lengths, int rank) {
    hsize_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= lengths[axis];
    return count;
}

static hsize_t item_count(const Array *array) {
    return product(array->shape, array->rank);
}

hsize_t block_item_count(const Block *block, int rank) {
    return product(block->count, rank);
}

Block array_chunk(const Array *array) {
    Block chunk = {};
    size_t item_size = H5Tget_size(array->type);
    hsize_t room = item_size > 0 && item_size < CHUNK_BYTES ? CHUNK_BYTES / item_size : 1;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        room = axis < array->packed_after ? 1 : room;
        // Equal parts, since a chunk that is partly used takes up its whole size.
        hsize_t length = array->shape[axis] ? array->shape[axis] : 1;
        hsize_t parts = (length + room - 1) / room;
        chunk.count[axis] = (length + parts - 1) / parts;
        room = parts > 1 ? 1 : room / length;
    }
    return chunk;
}

hid_t array_create(File *file, const Array *array) {
    if (file->failed)
        return H5I_INVALID_HID;
    hid_t properties = file_check(file, H5Pcreate(H5P_DATASET_CREATE));
    file_check(file, H5Pset_obj_track_times(properties, false));
    if (!array->is_plain && item_count(array) > 0 && H5Tis_variable_str(array->type) == 0) {
        Block chunk = array_chunk(array);
        file_check(file, H5Pset_chunk(properties, array->rank, chunk.count));
        if (array->packed_after) {
            file_check(file, H5Pset_shuffle(properties));
            file_check(file, H5Pset_deflate(properties, DEFLATE_LEVEL)); // has its own checksum
        } else {
            file_check(file, H5Pset_fletcher32(properties));
        }
    }
    if (array->fill)
        file_check(file, H5Pset_fill_value(properties, array->type, array->fill));
    hid_t space = file_check(file, H5Screate_simple(array->rank, array->shape, NULL));
    hid_t dataset = file_check(file, H5Dcreate2(file->id, array->name, array->type, space,
                                                H5P_DEFAULT, properties, H5P_DEFAULT));
    file_release(file, space);
    file_release(file, properties);
    return dataset;
}

// Writes `written`, or if that is NULL, reads. `strides` is NULL for a block with no gaps.
static void move_block(File *file, hid_t dataset, const Array *array, const Block *block,
                       const hsize_t *strides, const void *written, void *read) {
    if (file->failed)
        return;
    hid_t memory = file_check(file, H5Screate_simple(array->rank, block->count, NULL));
    hid_t stored = file_check(file, H5Dget_space(dataset));
    file_check(file, H5Sselect_hyperslab(stored, H5S_SELECT_SET, block->start, strides,
                                         block->count, NULL));
    if (!file->failed)
        file_check(file, written
                             ? H5Dwrite(dataset, array->type, memory, stored, H5P_DEFAULT, written)
                             : H5Dread(dataset, array->type, memory, stored, H5P_DEFAULT, read));
    file_release(file, stored);
    file_release(file, memory);
}

void array_write_block(File *file, hid_t dataset, const Array *array, const Block *block,
                       const void *data) {
    move_block(file, dataset, array, block, NULL, data, NULL);
    file_note_written(file, block_item_count(block, array->rank) * H5Tget_size(array->type));
}

static bool has_gaps(const Array *array) {
    return array->pitch > array->shape[1];
}

static hid_t memory_space(File *file, const Array *array) {
    if (!has_gaps(array))
        return file_check(file, H5Screate_simple(array->rank, array->shape, NULL));
    hsize_t padded[2] = {array->shape[0], array->pitch}, start[2] = {};
    hid_t space = file_check(file, H5Screate_simple(2, padded, NULL));
    file_check(file, H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, array->shape, NULL));
    return space;
}

// Each step can be undone, so a change to any one word changes the hash.
static uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash << 29 | hash >> 35;
}

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t count) {
    uint64_t word;
    for (; count >= sizeof word; bytes += sizeof word, count -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_word(hash, word);
    }
    for (size_t i = 0; i < count; i++)
        hash = hash_word(hash, (unsigned char)bytes[i]);
    return hash;
}

// A sum, so that the arrays may be read in any order.
static void add_to_digest(File *file, const Array *array, const char *data) {
    if (file->failed)
        return;
    size_t item_size = H5Tget_size(array->type);
    uint64_t hash = hash_bytes(1, array->name, strlen(array->name));
    hsize_t runs = has_gaps(array) ? array->shape[0] : 1;
    for (hsize_t run = 0; run < runs; run++)
        hash = hash_bytes(hash, data + run * array->pitch * item_size,
                          item_count(array) / runs * item_size);
    file->digest += hash;
}

void array_store(File *file, hid_t dataset, const Array *array, const void *data) {
    if (file->failed || item_count(array) == 0)
        return;
    hid_t memory = memory_space(file, array);
    if (!file->failed)
        file_check(file, H5Dwrite(dataset, array->type, memory, H5S_ALL, H5P_DEFAULT, data));
    file_release(file, memory);
    add_to_digest(file, array, data);
}

void array_write(File *file, const Array *array, const void *data) {
    hid_t dataset = array_create(file, array);
    array_store(file, dataset, array, data);
    file_release(file, dataset);
}

// Fills in the rank, the shape and the size of an item. The caller releases the dataset.
static hid_t open_dataset(File *file, Array *found, size_t *item_size) {
    if (file->failed)
        return H5I_INVALID_HID;
    hid_t dataset = file_check(file, H5Dopen2(file->id, found->name, H5P_DEFAULT));
    hid_t space = file_check(file, H5Dget_space(dataset));
    hid_t type = file_check(file, H5Dget_type(dataset));
    *item_size = H5Tget_size(type);
    int rank = H5Sget_simple_extent_ndims(space);
    if (file_require(file, rank >= 1 && rank <= MAX_RANK && *item_size > 0)) {
        file_check(file, H5Sget_simple_extent_dims(space, found->shape, NULL));
        found->rank = rank;
    }
    file_release(file, type);
    file_release(file, space);
    return dataset;
}

// Fails the file unless the dataset has the array's shape. The caller releases it.
static hid_t open_matching(File *file, const Array *array) {
    Array found = {.name = array->name};
    size_t item_size = 0;
    hid_t dataset = open_dataset(file, &found, &item_size);
    file_require(file, found.rank == array->rank && item_size == H5Tget_size(array->type) &&
                           memcmp(found.shape, array->shape, sizeof found.shape) == 0);
    return dataset;
}

// The digest is that of the whole array, since a piece is a whole number of words.
static void move_pieces(File *file, hid_t dataset, const Array *array, Pieces pieces, bool writes) {
    size_t item_size = H5Tget_size(array->type);
    hsize_t length = array->shape[1], most = CHUNK_BYTES / item_size;
    char *piece = arena_allocate(&file->arena, length < most ? length : most, item_size);
    uint64_t hash = hash_bytes(1, array->name, strlen(array->name));
    for (hsize_t first = 0; first < length && !file->failed; first += most) {
        Block block = {{0, first}, {1, length - first < most ? length - first : most}};
        size_t bytes = block.count[1] * item_size;
        if (!writes)
            move_block(file, dataset, array, &block, NULL, NULL, piece);
        if (!file->failed)
            pieces.move(file, pieces.context, first * item_size, piece, bytes);
        if (writes)
            array_write_block(file, dataset, array, &block, piece);
        hash = hash_bytes(hash, piece, bytes);
    }
    file->digest += hash;
    file_release(file, dataset);
}

void array_write_pieces(File *file, const Array *array, Pieces pieces) {
    move_pieces(file, array_create(file, array), array, pieces, true);
}

void array_read_pieces(File *file, const Array *array, Pieces pieces) {
    move_pieces(file, open_matching(file, array), array, pieces, false);
}

void array_read(File *file, const Array *array, void *data) {
    hid_t dataset = open_matching(file, array);
    if (!file->failed && item_count(array) > 0) {
        hid_t memory = memory_space(file, array);
        if (!file->failed)
            file_check(file, H5Dread(dataset, array->type, memory, H5S_ALL, H5P_DEFAULT, data));
        file_release(file, memory);
        add_to_digest(file, array, data);
    }
    file_release(file, dataset);
}

void array_read_strided(File *file, const Array *array, const Block *block, const hsize_t *strides,
                        void *data) {
    Array found = {.name = array->name};
    size_t item_size = 0;
    hid_t dataset = open_dataset(file, &found, &item_size);
    file_require(file, found.rank == array->rank);
    move_block(file, dataset, array, block, strides, NULL, data);
    file_release(file, dataset);
}

void array_read_block(File *file, const Array *array, const Block *block, void *data) {
    array_read_strided(file, array, block, NULL, data);
}

Array array_describe_sparse(File *file, const char *name) {
    Array found = {.name = name};
    size_t item_size = 0;
    file_release(file, open_dataset(file, &found, &item_size));
    return file->failed ? (Array){.name = name} : found;
}

static Array describe(File *file, const char *name, size_t *item_size) {
    Array found = {.name = name};
    file_release(file, open_dataset(file, &found, item_size));
    double bytes = (double)*item_size;
    for (int axis = 0; axis < found.rank; axis++)
        bytes *= (double)found.shape[axis];
    return file_require(file, bytes <= (double)file->size) ? found : (Array){.name = name};
}

Array array_describe(File *file, const char *name) {
    size_t item_size = 0;
    return describe(file, name, &item_size);
}

void texts_write(File *file, const char *name, const char *const *texts, int count) {
    size_t width = 1;
    for (int i = 0; i < count; i++)
        if (strlen(texts[i]) >= width)
            width = strlen(texts[i]) + 1;
    char *padded = arena_allocate(&file->arena, (size_t)count, width);
    for (int i = 0; i < count; i++)
        memcpy(padded + i * width, texts[i], strlen(texts[i]) + 1);
    Array array = {.name = name, .type = text_type(file, width), .rank = 1, .shape = {count}};
    array_write(file, &array, padded);
    file_release(file, array.type);
}

const char **texts_read(File *file, const char *name, Arena *arena, int *count) {
    size_t width = 0;
    Array array = describe(file, name, &width);
    *count = 0;
    if (!file_require(file, array.rank == 1 && array.shape[0] <= INT_MAX))
        return NULL;
    char *padded = arena_allocate(arena, array.shape[0], width);
    array.type = text_type(file, width);
    array_read(file, &array, padded);
    file_release(file, array.type);
    const char **texts = ARENA_NEW(arena, const char *, array.shape[0]);
    for (hsize_t i = 0; i < array.shape[0]; i++) {
        texts[i] = padded + i * width;
        file_require(file, texts[i][width - 1] == '\0');
    }
    *count = file->failed ? 0 : (int)array.shape[0];
    return texts;
}

const char *text_read(File *file, const char *name, Arena *arena) {
    int count;
    const char **texts = texts_read(file, name, arena, &count);
    file_require(file, count == 1);
    return count == 1 ? texts[0] : "";
}
