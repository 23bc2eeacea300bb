#include "io/hdf5/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/hdf5/run_files.h"
#include "physics/base/names.h"

enum { FORMAT_VERSION = 1 };

static const char *const kind_names[] = {
    [FILE_CHECKPOINT] = "kmc checkpoint",
    [FILE_RESULTS] = "kmc results",
    [FILE_SNAPSHOTS] = "kmc snapshots",
    [FILE_EXPORT] = "kmc export",
};

void hdf5_start(void) {
    // HDF5 1.10 crashes in its exit handler once a file has failed to close.
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    // A limit on file size is then a failed write, and not the end of the process.
    signal(SIGXFSZ, SIG_IGN);
}

static void fail(File *file) {
    if (file->failed)
        return;
    file->failed = true;
    if (file->temporary_path)
        error_set(file->error, ERROR_SYSTEM, NULL,
                  "cannot write %s: %s. Check the folder's permissions, free space and quota",
                  // NOLINTNEXTLINE(*Errno): it only words the message
                  file->path, errno ? strerror(errno) : "the HDF5 library failed");
    else
        error_set(file->error, ERROR_SYSTEM, NULL,
                  "%s is damaged, or kmc did not write it as it is", file->path);
}

bool file_require(File *file, bool holds) {
    if (!holds)
        fail(file);
    return !file->failed;
}

hid_t file_check(File *file, hid_t returned) {
    file_require(file, returned >= 0);
    return returned;
}

void file_release(File *file, hid_t object) {
    if (object >= 0)
        file_check(file, H5Idec_ref(object));
}

// Every object has a checksum in this version of the format. A published file never changes, so
// it needs no lock, which some cluster file systems lack.
static hid_t access_properties(File *file) {
    hid_t properties = file_check(file, H5Pcreate(H5P_FILE_ACCESS));
    file_check(file, H5Pset_libver_bounds(properties, H5F_LIBVER_V110, H5F_LIBVER_V110));
    file_check(file, H5Pset_file_locking(properties, false, true));
    // Chunks are written whole and once, so a cache would only delay the news of a failure.
    file_check(file, H5Pset_cache(properties, 0, 1, 0, 1));
    return properties;
}

void file_create(File *file, const char *path, FileKind kind, Error *error) {
    *file = (File){.path = path, .error = error};
    file->temporary_path = arena_format(&file->arena, "%s.tmp", path);
    hid_t access = access_properties(file);
    errno = 0;
    file->id =
        file_check(file, H5Fcreate(file->temporary_path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    errno = 0; // HDF5 first tries to open the file, which need not exist
    file_release(file, access);
    attribute_write_text(file, file->id, "format", kind_names[kind]);
    attribute_write_number(file, "format_version", FORMAT_VERSION);
    attribute_write_text(file, file->id, "program_version", KMC_VERSION);
}

void file_note_written(File *file, uint64_t bytes) {
    void *descriptor;
    if (file->failed || (file->unsent += bytes) < 1 << 26)
        return;
    file->unsent = 0;
    // Only advice: it also frees the cache of what is on the disk, and fsync reports any failure.
    if (H5Fget_vfd_handle(file->id, H5P_DEFAULT, &descriptor) >= 0)
        posix_fadvise(*(int *)descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

static bool synchronise(const char *path, int flags) {
    int descriptor = open(path, flags | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    // Some file systems cannot synchronise a folder, and say so with EINVAL.
    bool ok = fsync(descriptor) == 0 || errno == EINVAL;
    return close(descriptor) == 0 && ok;
}

// The old file gets a second name first, so neither name is ever without a whole file.
static bool replace_keeping(File *file, const char *previous_path) {
    const char *kept = arena_format(&file->arena, "%s.tmp", previous_path);
    unlink(kept);
    if (link(file->path, kept) != 0) {
        // There is no old file, or the file system has no hard links.
        return (errno == ENOENT || rename(file->path, previous_path) == 0) &&
               rename(file->temporary_path, file->path) == 0;
    }
    if (file_require(file, rename(file->temporary_path, file->path) == 0 &&
                               rename(kept, previous_path) == 0))
        return true;
    unlink(kept);
    return false;
}

bool file_close(File *file) {
    if (file->id >= 0)
        file_check(file, H5Fclose(file->id));
    arena_free(&file->arena);
    return !file->failed;
}

bool file_publish(File *file, const char *previous_path) {
    if (file->id >= 0)
        file_check(file, H5Fclose(file->id));
    file->id = H5I_INVALID_HID;
    const char *folder = dirname(arena_format(&file->arena, "%s", file->path));
    bool ok = !file->failed && synchronise(file->temporary_path, O_WRONLY) &&
              (previous_path ? replace_keeping(file, previous_path)
                             : rename(file->temporary_path, file->path) == 0) &&
              synchronise(folder, O_RDONLY | O_DIRECTORY);
    if (!file_require(file, ok))
        unlink(file->temporary_path);
    return file_close(file);
}

static void attribute_read(File *file, const char *name, hid_t type, void *value) {
    if (file->failed)
        return;
    hid_t attribute = file_check(file, H5Aopen(file->id, name, H5P_DEFAULT));
    hid_t space = file_check(file, H5Aget_space(attribute));
    if (file_require(file, H5Sget_simple_extent_npoints(space) == 1))
        file_check(file, H5Aread(attribute, type, value));
    file_release(file, space);
    file_release(file, attribute);
}

const char *attribute_read_word(File *file, const char *name) {
    enum { MOST_BYTES = 32 };
    char *word = ARENA_NEW(&file->arena, char, MOST_BYTES);
    hid_t type = text_type(file, MOST_BYTES);
    attribute_read(file, name, type, word);
    file_release(file, type);
    return word;
}

static void check_format(File *file, FileKind kind) {
    uint64_t version = attribute_read_number(file, "format_version");
    if (!file->failed && version > FORMAT_VERSION) {
        file->failed = true;
        error_set(file->error, ERROR_INPUT, NULL,
                  "%s has format version %" PRIu64 ", and kmc " KMC_VERSION
                  " reads up to version %d. Use a newer kmc",
                  file->path, version, FORMAT_VERSION);
    }
    const char *format = attribute_read_word(file, "format");
    int found = names_find(kind_names, LENGTH(kind_names), format);
    file->kind = found < 0 ? FILE_ANY : (FileKind)found;
    if (!file->failed && kind != FILE_ANY && file->kind != kind) {
        file->failed = true;
        error_set(file->error, ERROR_INPUT, NULL,
                  "%s is a %s file, where a %s file is needed. Name the run's folder instead",
                  file->path, format, kind_names[kind]);
    }
}

void file_open(File *file, const char *path, FileKind kind, Error *error) {
    *file = (File){.id = H5I_INVALID_HID, .path = path, .error = error};
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        file->failed = true;
        error_set(error, ERROR_SYSTEM, NULL, "cannot read %s: %s", path, strerror(errno));
        return;
    }
    if (!file_require(file, S_ISREG(status.st_mode)))
        return;
    hid_t properties = access_properties(file);
    file->id = file_check(file, H5Fopen(path, H5F_ACC_RDONLY, properties));
    file_release(file, properties);
    hsize_t size = 0; // of the file that was opened: a run may have replaced it since stat
    file_check(file, H5Fget_filesize(file->id, &size));
    file->size = size;
    check_format(file, kind);
}

void file_add_group(File *file, const char *name) {
    file_release(
        file, file_check(file, H5Gcreate2(file->id, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

void file_seal(File *file, const char *name) {
    attribute_write_number(file, name, file->digest);
    file->digest = 0;
}

void file_check_seal(File *file, const char *name) {
    file_require(file, attribute_read_number(file, name) == file->digest);
    file->digest = 0;
}

hid_t text_type(File *file, size_t size) {
    hid_t type = file_check(file, H5Tcopy(H5T_C_S1));
    file_check(file, H5Tset_size(type, size));
    file_check(file, H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

void attribute_write(File *file, hid_t object, Attribute attribute) {
    if (file->failed)
        return;
    hid_t space = file_check(file, attribute.count ? H5Screate_simple(1, &attribute.count, NULL)
                                                   : H5Screate(H5S_SCALAR));
    hid_t id = file_check(
        file, H5Acreate2(object, attribute.name, attribute.type, space, H5P_DEFAULT, H5P_DEFAULT));
    file_check(file, H5Awrite(id, attribute.type, attribute.data));
    file_release(file, id);
    file_release(file, space);
}

void attribute_write_text(File *file, hid_t object, const char *name, const char *text) {
    hid_t type = text_type(file, strlen(text) + 1);
    attribute_write(file, object, (Attribute){name, type, 0, text});
    file_release(file, type);
}

void attribute_write_number(File *file, const char *name, uint64_t number) {
    attribute_write(file, file->id, (Attribute){name, H5T_NATIVE_UINT64, 0, &number});
}

uint64_t attribute_read_number(File *file, const char *name) {
    uint64_t number = 0;
    attribute_read(file, name, H5T_NATIVE_UINT64, &number);
    return number;
}
