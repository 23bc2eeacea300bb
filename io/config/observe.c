// `observe`: quantities that are expressions of the others.
#include "io/config/sections.h"

bool read_observe(Reader *reader) {
    Model *model = reader->model;
    const Setting *group = setting_member(reader->root, "observe");
    if (!group || !read_kind(reader, group, SETTING_GROUP))
        return !group;
    Scope scope = parameter_scope(reader);
    bool *mentioned = ARENA_NEW(&reader->scratch, bool, scope.count);
    for (int i = 0; i < group->count; i++) {
        const Setting *entry = &group->items[i];
        if (!check_new_name(reader, entry, entry->name, (Choices){.noun = "quantity"}) ||
            !read_kind(reader, entry, SETTING_STRING))
            return false;
        expression_mark_names(entry->text, &scope, mentioned);
        for (int j = 0; j < scope.count; j++)
            if (mentioned[j] && reader->parameters[j].dependence & ON_POSITION)
                return refuse(reader, entry,
                              "\"%s\" depends on position, so it has no one value; leave it out",
                              scope.names[j]);
        ARENA_APPEND(&model->arena, model->observables, model->observable_count,
                     (Observable){entry->name, entry->text, entry->origin});
    }
    for (int i = 0; i < scope.count; i++)
        reader->parameters[i].is_used |= mentioned[i];
    return true;
}
