#include "physics/model/initial.h"

#include "physics/model/initial_payload.h"
#include "physics/random/random.h"

// Marks a site that no random fill has taken. Backgrounds are written over it at the end.
enum { BACKGROUND = MAX_SPECIES };

// The cells that a fill covers, as runs along x that lie together in memory.
typedef struct {
    const Box *box;
    const bool *on_basis;
    int64_t low[3], width[3];
    int64_t run_count, run_length; // the length counts every site of the run's cells
} Region;

typedef struct {
    uint64_t key, unit, drawn;
    RandomBlock block;
} Stream;

static Region region_of(const Fill *fill, const Box *box) {
    Region region = {.box = box, .on_basis = fill->on_basis};
    for (int axis = 0; axis < 3; axis++) {
        region.low[axis] = box_resolve_cell(box, axis, fill->cells.low[axis]);
        region.width[axis] =
            box_resolve_cell(box, axis, fill->cells.high[axis]) - region.low[axis] + 1;
    }
    region.run_count = region.width[1] * region.width[2];
    region.run_length = region.width[0] * box->basis_count;
    return region;
}

static int64_t run_start(const Region *region, int64_t run) {
    const Box *box = region->box;
    int64_t y = region->low[1] + run % region->width[1];
    int64_t z = region->low[2] + run / region->width[1];
    return box->basis_count * (region->low[0] + box->size[0] * (y + box->size[1] * z));
}

// Runs the next statement with `site` as the index of each site of the region.
#define FOR_EACH_SITE(region, site)                                                                \
    for (int64_t run = 0, step = (region)->box->basis_count; run < (region)->run_count; run++)     \
        for (int64_t basis = 0, start = run_start(region, run),                                    \
                     end = start + (region)->run_length;                                           \
             basis < step; basis++)                                                                \
            for (int64_t site = (region)->on_basis[basis] ? start + basis : end; (site) < end;     \
                 (site) += step)

// Exactly uniform in [0, bound): the few values that would bias the product are drawn again.
static uint64_t draw_below(Stream *stream, uint64_t bound) {
    for (;;) {
        if (stream->drawn % 2 == 0)
            stream->block = random_block(stream->key, stream->unit, stream->drawn / 2);
        uint64_t bits = stream->drawn++ % 2 ? stream->block.second : stream->block.first;
        uint64_t remainder = bits * bound;
        if (remainder >= bound || remainder >= -bound % bound)
            return random_below(bits, bound);
    }
}

// Tries sites at random, which is quick while few are wanted.
static void fill_by_trial(const Region *region, int64_t wanted, uint8_t filling, Stream *stream,
                          uint8_t *species) {
    while (wanted > 0) {
        int64_t index =
            (int64_t)draw_below(stream, (uint64_t)(region->run_count * region->run_length));
        int64_t site = run_start(region, index / region->run_length) + index % region->run_length;
        if (region->on_basis[site % region->box->basis_count] && species[site] == BACKGROUND) {
            species[site] = filling;
            wanted--;
        }
    }
}

static bool fill_at_random(const Fill *fill, const Region *region, int64_t wanted, Stream *stream,
                           uint8_t *species, Error *error) {
    int64_t available = 0;
    FOR_EACH_SITE (region, site)
        available += species[site] == BACKGROUND;
    if (wanted > available)
        return fail_at(error, &fill->origin,
                       "asks for %lld sites, but earlier entries left %lld in one replica; lower "
                       "the counts, or put the narrower entry first",
                       (long long)wanted, (long long)available);
    if (wanted < available / 16) {
        fill_by_trial(region, wanted, (uint8_t)fill->species, stream, species);
        return true;
    }
    FOR_EACH_SITE (region, site)
        if (species[site] == BACKGROUND) {
            bool taken = (int64_t)draw_below(stream, (uint64_t)available--) < wanted;
            species[site] = taken ? (uint8_t)fill->species : BACKGROUND;
            wanted -= taken;
        }
    return true;
}

bool initial_draw(const Model *model, const Point *point, uint64_t key, LatticeState state,
                  Error *error) {
    uint8_t *species = state.species;
    int64_t site_count = box_site_count(&point->box);
    memset(species, BACKGROUND, (size_t)site_count);
    for (int i = 0; i < model->fill_count; i++) {
        const Fill *fill = &model->fills[i];
        Region region = region_of(fill, &point->box);
        Stream stream = {.key = key, .unit = (uint64_t)i};
        if (fill->is_background) {
            FOR_EACH_SITE (&region, site)
                species[site] = BACKGROUND;
        } else if (!fill_at_random(fill, &region, point->fill_counts[i], &stream, species, error))
            return false;
    }
    for (int i = model->fill_count - 1; i >= 0; i--) { // the last background wins
        const Fill *fill = &model->fills[i];
        Region region = region_of(fill, &point->box);
        if (fill->is_background)
            FOR_EACH_SITE (&region, site)
                species[site] =
                    species[site] == BACKGROUND ? (uint8_t)fill->species : species[site];
    }
    for (int64_t site = 0; site < site_count; site++)
        species[site] = species[site] == BACKGROUND ? 0 : species[site];
    return initial_payload_draw(model, point, key, state.payload, error);
}

int64_t initial_shared_sites(const Fill *first, const Fill *second, const Box *box) {
    Region a = region_of(first, box), b = region_of(second, box);
    int64_t sites = 0;
    for (int basis = 0; basis < box->basis_count; basis++)
        sites += a.on_basis[basis] && b.on_basis[basis];
    for (int axis = 0; axis < 3; axis++) {
        int64_t a_end = a.low[axis] + a.width[axis], b_end = b.low[axis] + b.width[axis];
        int64_t width =
            (a_end < b_end ? a_end : b_end) - (a.low[axis] > b.low[axis] ? a : b).low[axis];
        sites *= width > 0 ? width : 0;
    }
    return sites;
}

int64_t initial_room(const Model *model, const Point *point, int index) {
    const Fill *fill = &model->fills[index];
    int64_t room = initial_shared_sites(fill, fill, &point->box);
    for (int i = index - 1; i >= 0; i--) {
        const Fill *earlier = &model->fills[i];
        int64_t shared = initial_shared_sites(fill, earlier, &point->box);
        if (earlier->is_background && shared > 0)
            break;
        int64_t elsewhere = initial_shared_sites(earlier, earlier, &point->box) - shared;
        if (point->fill_counts[i] > elsewhere)
            room -= point->fill_counts[i] - elsewhere;
    }
    return room;
}
