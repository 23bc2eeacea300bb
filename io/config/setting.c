#include "io/config/setting.h"

#include <stdlib.h>
#include <string.h>

#include "physics/base/names.h"

Setting *setting_member(const Setting *group, const char *name) {
    for (int i = 0; group && group->kind == SETTING_GROUP && i < group->count; i++)
        if (!strcmp(group->items[i].name, name))
            return &group->items[i];
    return NULL;
}

void setting_remove(Setting *group, const char *name) {
    Setting *member = setting_member(group, name);
    if (!member)
        return;
    group->count--;
    memmove(member, member + 1, (size_t)(group->items + group->count - member) * sizeof *member);
}

static void remove_rival(Setting *group, const char *name) {
    static const char *const rivals[][2] = {
        {"interval", "times"}, {"count", "fraction"}, {"shell", "distance"}};
    for (int i = 0; i < LENGTH(rivals); i++)
        for (int side = 0; side < 2; side++)
            if (!strcmp(name, rivals[i][side]))
                setting_remove(group, rivals[i][!side]);
}

// The members of these groups have names of the user's choosing.
static bool holds_free_names(const Setting *group) {
    static const char *const groups[] = {"parameters", "sweep", "observe",  "neighbours",
                                         "gas",        "set",   "structure"};
    return group->name && names_find(groups, LENGTH(groups), group->name) >= 0;
}

void setting_remove_rival(Setting *group, const char *name) {
    if (!holds_free_names(group))
        remove_rival(group, name);
}

// The order of `sweep` numbers the points, and `observe` and `structure` order the columns.
bool setting_keeps_order(const Setting *group) {
    const char *path = group->origin.setting;
    return path &&
           (!strcmp(path, "sweep") || !strcmp(path, "observe") || !strcmp(path, "structure"));
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const Setting *)left)->name, ((const Setting *)right)->name);
}

void setting_sort(Setting *group) {
    if (group->kind == SETTING_GROUP && group->count)
        qsort(group->items, (size_t)group->count, sizeof(Setting), compare_names);
}

void setting_finish(Setting *root, Arena *arena) {
    const char *path = root->origin.setting;
    if (!setting_keeps_order(root))
        setting_sort(root);
    for (int i = 0; i < root->count; i++) {
        Setting *item = &root->items[i];
        if (path && root->kind == SETTING_LIST)
            item->origin.setting = arena_format(arena, "%s[%d]", path, i);
        else
            item->origin.setting =
                path ? arena_format(arena, "%s.%s", path, item->name) : item->name;
        setting_finish(item, arena);
    }
}
