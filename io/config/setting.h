// A model's text as a tree of settings, each of which knows where the user wrote it.
#ifndef KMC_CONFIG_SETTING_H
#define KMC_CONFIG_SETTING_H

#include "physics/base/arena.h"

typedef enum {
    SETTING_NUMBER,
    SETTING_STRING,
    SETTING_BOOLEAN,
    SETTING_LIST,
    SETTING_GROUP
} SettingKind;

typedef struct Setting Setting;
struct Setting {
    SettingKind kind;
    const char *name; // NULL in a list
    double number;    // 0 or 1 for a boolean
    const char *text;
    Setting *items; // of a list or a group; grows with ARENA_APPEND
    int count;
    Origin origin; // the line is 0 for what came from an override
    int layer;     // later files have higher ones, and the overrides have the highest
};

// Parses libconfig text into a group. `file` names it in messages. The arena owns the tree.
bool setting_parse(const char *text, const char *file, Arena *arena, Setting *root, Error *error);

// NULL if `group` is NULL or has no such member.
Setting *setting_member(const Setting *group, const char *name);

void setting_remove(Setting *group, const char *name);
// Removes a member that cannot go with the one of this name, as nothing else could remove it.
void setting_remove_rival(Setting *group, const char *name);

// Applies one "PATH=VALUE".
bool setting_override(Setting *root, const char *text, Arena *arena, Error *error);

// Gives each setting its path, and sorts every group whose order means nothing. What is read from
// the tree then cannot depend on that order.
void setting_finish(Setting *root, Arena *arena);

// Whether the order of a group's members means something. The group has its path.
bool setting_keeps_order(const Setting *group);
// By name. Leaves anything but a group alone.
void setting_sort(Setting *group);

#endif
