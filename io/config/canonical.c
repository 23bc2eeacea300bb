// The text by which jobs are told apart.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/config/sections.h"
#include "io/paths.h"
#include "physics/random/random.h"

typedef struct {
    Arena *arena;
    char *bytes;
    size_t length;
} Listing;

static void put(Listing *listing, const char *text) {
    for (; *text; text++)
        ARENA_APPEND(listing->arena, listing->bytes, listing->length, *text);
}

static void put_value(Listing *listing, const Setting *setting) {
    char text[32];
    if (setting->kind == SETTING_NUMBER) {
        snprintf(text, sizeof text, "%.15g", setting->number + 0.0); // -0 is 0
        if (strtod(text, NULL) != setting->number)
            snprintf(text, sizeof text, "%.17g", setting->number);
        put(listing, text);
    } else if (setting->kind == SETTING_STRING) {
        put(listing, "\"");
        for (const unsigned char *at = (const unsigned char *)setting->text; *at; at++) {
            snprintf(text, sizeof text, *at < ' ' || strchr("\"\\", *at) ? "\\x%02x" : "%c", *at);
            put(listing, text);
        }
        put(listing, "\"");
    } else if (setting->kind == SETTING_BOOLEAN)
        put(listing, setting->number != 0 ? "true" : "false");
    else
        put(listing, setting->kind == SETTING_GROUP ? "{}" : "()");
}

// Any other empty group asks for something, with its defaults, as `snapshots = { };` does.
static bool is_as_if_absent(const Setting *setting) {
    static const char *const groups[] = {"parameters", "sweep",  "observe",  "structure",
                                         "run",        "output", "analysis", "neighbours",
                                         "gas",        "set"};
    return setting->kind == SETTING_GROUP && !setting->count &&
           (!setting->origin.setting ||
            (setting->name && names_find(groups, LENGTH(groups), setting->name) >= 0));
}

static void put_setting(Listing *listing, const Setting *setting) {
    for (int i = 0; i < setting->count; i++)
        put_setting(listing, &setting->items[i]);
    if (setting->count || is_as_if_absent(setting))
        return;
    put(listing, setting->origin.setting);
    put(listing, " = ");
    put_value(listing, setting);
    put(listing, "\n");
}

static void put_order(Listing *listing, const char *name, const Setting *group) {
    if (group->kind != SETTING_GROUP || !group->count)
        return;
    put(listing, arena_format(listing->arena, "the list of names in %s = ", name));
    for (int i = 0; i < group->count; i++) {
        put(listing, group->items[i].name);
        put(listing, i + 1 < group->count ? ", " : "\n");
    }
}

// The names of the sweep are those that are swept, which may be only some columns of its file.
static bool put_orders(Listing *listing, const ModelSource *source, const Setting *root,
                       Error *error) {
    Reader reader = {.error = error, .source = source, .root = root};
    Setting swept = {.kind = SETTING_GROUP};
    bool done = list_swept(&reader, &swept);
    for (int i = 0; done && i < root->count; i++) {
        const Setting *group = &root->items[i];
        if (setting_keeps_order(group))
            put_order(listing, group->name, strcmp(group->name, "sweep") ? group : &swept);
    }
    arena_free(&reader.scratch);
    return done;
}

// Line ends do not count.
static uint64_t text_digest(const char *text) {
    uint64_t digest = 0, word = 0;
    for (int bytes = 0; *text; text++) {
        if (*text == '\r')
            continue;
        word = word << 8 | (unsigned char)*text;
        if (++bytes % 8 == 0)
            digest = random_block(digest, word, 0).first;
    }
    return random_block(digest, word, 1).first;
}

static void put_checksums(Listing *listing, const FileStore *files) {
    for (int i = 0; files && i < files->count; i++) {
        const NamedFile *file = &files->items[i];
        if (!file->is_included) // else its settings are in the listing
            put(listing, arena_format(listing->arena, "the checksum of %s = %016" PRIx64 "\n",
                                      path_last_name(file->path), text_digest(file->text)));
    }
}

const char *config_canonical(const ModelSource *source, Arena *arena, Error *error) {
    Setting root;
    Listing listing = {.arena = arena}, rest = {.arena = arena};
    if (!settings_of_source(source, arena, &root, error) ||
        !put_orders(&rest, source, &root, error))
        return NULL;
    put_checksums(&rest, source->files);
    for (int i = 0; i < root.count; i++)
        setting_sort(&root.items[i]);
    put_setting(&listing, &root);
    return arena_format(arena, "%.*s%.*s", (int)listing.length, listing.length ? listing.bytes : "",
                        (int)rest.length, rest.length ? rest.bytes : "");
}
