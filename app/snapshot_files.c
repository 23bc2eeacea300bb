#include "app/snapshot_files.h"

#include <dirent.h>
#include <inttypes.h>
#include <unistd.h>

#include "app/console.h"
#include "app/job_difference.h"
#include "app/job_handover.h"
#include "io/hdf5/snapshots.h"

static const char *part_path(const SnapshotFiles *files, int rank, Arena *arena) {
    return arena_format(arena, "%s.rank%d", files->path, rank);
}

// Those of a run that was killed. One that stays does no harm.
static void remove_parts(const RunFolder *folder) {
    static const char start[] = SNAPSHOTS_NAME ".rank";
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (!strncmp(entry->d_name, start, strlen(start)))
            // NOLINTNEXTLINE(*StdCLibraryFunctions): an open listing has a descriptor
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
}

// Another job may have the same seed, box and times. Damage shows when the frames are read.
static bool are_of_another_job(const Job *job, Arena *arena) {
    Provenance earlier;
    SettingDifference difference;
    Error ignored;
    return provenance_read(job->earlier_snapshots, arena, &earlier, &ignored) &&
           jobs_compare(&earlier, job, arena, &difference, &ignored) && difference.path &&
           !difference.is_only_length;
}

FrameSink *snapshot_files_open(SnapshotFiles *files, const Job *job, const RunFolder *folder,
                               const Ranks *ranks) {
    *files = (SnapshotFiles){.ranks = ranks};
    Arena *arena = &files->arena;
    if (!job->model->snapshots.replica_count)
        return NULL;
    if (folder) {
        remove_parts(folder);
        files->path = folder->snapshots;
    }
    if (ranks)
        share_text(ranks, arena, &files->path);
    files->writer = ARENA_NEW(arena, SnapshotWriter, 1);
    *files->writer = (SnapshotWriter){
        .sink = {snapshots_take},
        .provenance = &job->provenance,
        .ensemble = &job->ensemble,
        .path = ranks_leads(ranks) ? files->path : part_path(files, ranks->index, arena),
        .earlier_path = job->earlier_snapshots,
        .earlier_is_foreign = job->earlier_snapshots && are_of_another_job(job, arena)};
    return &files->writer->sink;
}

static void tell_of_losses(SnapshotFiles *files, const Gathering *gathering) {
    if (gathering->kept_as)
        console_problem("%s was damaged, or of another run. It is kept as %s", files->path,
                        gathering->kept_as);
    if (gathering->lost > files->lost)
        console_problem("%s lacks %" PRId64 " earlier snapshots, as the " SNAPSHOTS_NAME
                        " beside the checkpoint did not have them. Only a new run can take them "
                        "again",
                        files->path, gathering->lost);
    files->lost = gathering->lost;
}

bool snapshot_files_publish(SnapshotFiles *files, Error *error) {
    const Ranks *ranks = files->ranks;
    if (!files->path)
        return true;
    bool has_part = !ranks_leads(ranks) && files->writer->has_draft;
    if (has_part && !snapshots_publish(files->writer, NULL, error))
        return false;
    Arena arena = {};
    int count = ranks ? ranks->count : 1;
    uint64_t *have_parts = ARENA_NEW(&arena, uint64_t, count);
    have_parts[ranks ? ranks->index : 0] = has_part;
    ranks_sum(ranks, have_parts, count * sizeof *have_parts);
    const char **parts = ARENA_NEW(&arena, const char *, count);
    Gathering gathering = {.parts = parts, .lost = files->lost, .arena = &arena};
    for (int rank = 1; rank < count && ranks_leads(ranks); rank++)
        if (have_parts[rank])
            parts[gathering.part_count++] = part_path(files, rank, &arena);
    bool ok = !ranks_leads(ranks) || snapshots_publish(files->writer, &gathering, error);
    for (int i = 0; i < gathering.part_count; i++)
        unlink(parts[i]);
    if (ok)
        tell_of_losses(files, &gathering);
    arena_free(&arena);
    return ok;
}

void snapshot_files_close(SnapshotFiles *files) {
    if (files->writer)
        snapshots_discard(files->writer);
    arena_free(&files->arena);
}
