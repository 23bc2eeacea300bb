#include "validation/unit/random_time.h"

#include "physics/base/names.h"
#include "physics/random/random.h"

enum { CHOICES = 3 };

// One choice of each row, or none, is taken.
static const char *const rows[][CHOICES] = {
    {"T=0.3 + 0.2 * time", "T=0.5 + 0.1 * abs(position.x)",
     "T={ times = [1, 2, 2, 5]; values = [0, 1, 3, 0.5]; }"},
    {"processes.on.rate=0.4 * (1 + sin(3 * time))",
     "processes.on.rate=2 * exp(-(position.x - time)^2 / 4)",
     "processes.off.rate=mod(time, 2) < 1 ? 0.6 : 0"},
    {"processes.off.where=x < 2", "processes.p0.where=x > time"},
    {"interactions[0].energy=0.3 * cos(time)"},
    {"stages=({ name = \"a\"; time = 1.3; off = [\"on\", \"p0\"]; }, { name = \"b\"; })",
     "stages=({ name = \"a\"; time = 2; }, { name = \"b\"; time = 1; set = { T = 3; }; },"
     "{ name = \"c\"; set = { T = \"2 / (1 + stage_time)\"; }; })"},
    {"run.events=70", "run.until=coverage.B >= 0.35", "run.until=coverage.A <= 0.4"},
};

void random_time_overrides(uint64_t seed, ModelSource *source, Arena *arena) {
    if (seed % 2 == 0)
        return;
    for (int row = 0; row < LENGTH(rows); row++) {
        uint64_t choice = random_below(random_block(seed, 1, (uint64_t)row).first, 2ULL * CHOICES);
        // A model with no interactions is refused, and drawn again.
        if (choice < CHOICES && rows[row][choice])
            ARENA_APPEND(arena, source->overrides, source->override_count, rows[row][choice]);
    }
}
