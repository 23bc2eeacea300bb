// `analysis`: the products, and the sweep points that the degree of rate control needs.
#include <string.h>

#include "io/config/sections.h"
#include "physics/model/timeline.h"

static const Setting *analysis_member(const Reader *reader, const char *name) {
    return setting_member(setting_member(reader->root, "analysis"), name);
}

bool declare_analysis(Reader *reader) {
    static const Field fields[] = {
        {"products", NULL}, {"rate_control", NULL}, {"rate_factor", NULL}, {NULL, NULL}};
    Analysis *analysis = &reader->model->analysis;
    const Setting *steps = analysis_member(reader, "rate_control"),
                  *factor = analysis_member(reader, "rate_factor");
    analysis->factor = 1.25;
    if (!read_fields(reader, setting_member(reader->root, "analysis"), fields) ||
        !read_constant(reader, factor, BETWEEN(1.001, 10), &analysis->factor))
        return false;
    if (steps && steps->kind == SETTING_BOOLEAN)
        steps = steps->number != 0 ? setting_member(reader->root, "processes") : NULL;
    else if (steps && steps->kind != SETTING_LIST && steps->kind != SETTING_STRING)
        return refuse(reader, steps, "is true for every step, or a list of their names");
    analysis->step_count = entry_count(steps);
    return !factor || analysis_member(reader, "rate_control") ||
           refuse(reader, factor, "applies only to `rate_control`; add rate_control = true;");
}

// Some reaction makes it, as it is written, and none uses it.
static bool seems_product(const Model *model, int gas) {
    bool is_made = false;
    for (const Process *process = model->processes;
         process < model->processes + model->process_count; process++) {
        double made =
            process->reverse && process->reverse < process ? 0 : molecules_made(process, gas);
        if (made < 0)
            return false;
        is_made |= made > 0;
    }
    return is_made;
}

static bool read_products(Reader *reader) {
    Model *model = reader->model;
    const Setting *list = analysis_member(reader, "products");
    bool *is_listed = ARENA_NEW(&reader->scratch, bool, model->gas_count + 1);
    for (int i = 0, gas = 0; i < entry_count(list); i++) {
        if (!read_choice(reader, entry_at(list, i),
                         (Choices){"gas", model->gas_names, model->gas_count}, &gas))
            return false;
        is_listed[gas] = true;
    }
    for (int gas = 0; gas < model->gas_count; gas++)
        if (list ? is_listed[gas] : seems_product(model, gas))
            ARENA_APPEND(&model->arena, model->analysis.products, model->analysis.product_count,
                         gas);
    return true;
}

static bool scale_rates(Reader *reader, const Setting *setting, const Process *process, int step) {
    const Model *model = reader->model;
    for (int stage = 0; stage < model->stage_count; stage++)
        for (int index = process->rate.first; index < process->rate.first + process->rate.length;
             index++) {
            if (changing_value(reader, index, stage))
                return refuse(reader, setting,
                              "the rate of \"%s\" depends on time or position, so it cannot be "
                              "scaled; list only the other steps",
                              process->name);
            ptrdiff_t at = (ptrdiff_t)stage * model->value_count + index;
            for (int point = 0; point < model_sweep_points(model); point++) {
                double rate = model->points[point].values[at];
                model->points[scaled_point(model, point, step, true)].values[at] =
                    rate * model->analysis.factor;
                model->points[scaled_point(model, point, step, false)].values[at] =
                    rate / model->analysis.factor;
            }
        }
    return true;
}

static bool scale_step(Reader *reader, const Setting *setting, const Process *process, int step) {
    return scale_rates(reader, setting, process, step) &&
           (!process->reverse || scale_rates(reader, setting, process->reverse, step));
}

// Each entry is a name, or a list of processes that are scaled together and take the first's name.
static bool scale_listed_steps(Reader *reader, const Setting *list) {
    const Model *model = reader->model;
    Choices processes = process_choices(reader);
    bool *is_listed = ARENA_NEW(&reader->scratch, bool, model->process_count + 1);
    for (int step = 0; step < model->analysis.step_count; step++) {
        const Setting *group = entry_at(list, step);
        if (group->kind == SETTING_LIST && !read_list(reader, group, 1, MAX_PROCESSES))
            return false;
        for (int i = 0, index = 0; i < entry_count(group); i++) {
            const Setting *entry = entry_at(group, i);
            if (!read_choice(reader, entry, processes, &index))
                return false;
            const Process *process = &model->processes[index];
            if (is_listed[index])
                return refuse(reader, entry,
                              "\"%s\" is listed already, or its reverse is; remove one",
                              process->name);
            is_listed[index] =
                is_listed[(process->reverse ? process->reverse : process) - model->processes] =
                    true;
            if (i == 0)
                model->analysis.step_names[step] = process->name;
            if (!scale_step(reader, entry, process, step))
                return false;
        }
    }
    return true;
}

bool read_analysis(Reader *reader) {
    Model *model = reader->model;
    Analysis *analysis = &model->analysis;
    const Setting *steps = analysis_member(reader, "rate_control");
    if (!read_products(reader))
        return false;
    if (analysis->step_count == 0)
        return true;
    if (analysis->product_count == 0)
        return refuse(reader, steps,
                      "needs a product. Give a process one, as in gas = { CO2 = 1; }; if some "
                      "process also uses that gas, add products = [\"CO2\"]; here");
    analysis->step_names = ARENA_NEW(&model->arena, const char *, analysis->step_count);
    if (steps->kind != SETTING_BOOLEAN)
        return scale_listed_steps(reader, steps);
    for (int i = 0, step = 0; i < model->process_count; i++) {
        const Process *process = &model->processes[i];
        if (process->reverse && process->reverse < process)
            continue;
        analysis->step_names[step] = process->name;
        if (!scale_step(reader, steps, process, step++))
            return false;
    }
    return true;
}
