// `<->`: the reverse of a step, such that the two obey detailed balance in every environment.
#include "io/config/step.h"

// Whether `test` holds at every sweep point and in every stage.
static bool always(const Reader *reader, int value, bool (*test)(double)) {
    const Model *model = reader->model;
    int points = value_dependence(reader, value) & ON_POINT ? model->point_count : 1;
    for (int point = 0; point < points; point++)
        for (int stage = 0; stage < model->stage_count; stage++)
            if (!test(value_at(reader, value, point, stage)))
                return false;
    return true;
}

static bool is_half(double number) {
    return number == 0.5;
}

static bool is_positive(double number) {
    return number > 0;
}

static bool has_reference_energy(const Process *process) {
    for (int i = 0; i < process->placement_count; i++)
        if (process->placements[i].reference_energy.count)
            return true;
    return false;
}

// What keeps a step that undoes its own events from obeying detailed balance, or NULL.
static const char *lopsided_part(const Reader *reader, const Step *step) {
    const Process *process = step->process;
    if (setting_member(step->entry, "reverse_rate"))
        return "it has a `reverse_rate`; remove that";
    if (setting_member(step->entry, "cells"))
        return "`cells` limits only its first site; write it with ->";
    if (step->overlap != REVERSE_IS_SAME)
        return "its conditions or neighbour counts tell the two ends apart; treat both ends alike, "
               "as with around = [1, 2], or write it with ->";
    if (process->law == LAW_CONSTANT && step->changes_energy)
        return "a constant rate ignores its energy change; choose another `law`, such as \"kra\"";
    if (step->law->is_from_bare && !always(reader, process->barrier.proximity, is_half))
        return "`proximity` is not 0.5; remove it";
    if (step->law->is_from_bare && has_reference_energy(process))
        return "its two ends differ in energy on an empty lattice; tell them apart with `on`, or "
               "use law = \"kra\"";
    return NULL;
}

static bool makes_or_uses_gas(const Process *process) {
    for (int i = 0; i < process->gas_count; i++)
        if (process->gases[i].amount != 0)
            return true;
    return false;
}

static bool choose_reverse_law(Reader *reader, const Step *step, Process *reverse) {
    const Setting *reaction = setting_member(step->entry, "reaction");
    if (step->law->reverse_law == reverse->law || !step->changes_energy)
        return true;
    reverse->law = step->law->reverse_law;
    reverse->law_name = "detailed balance";
    if (!read_temperature(reader, reaction, "the reverse step"))
        return false;
    bound_changing_value(reader, VALUE_KT, POSITIVE);
    return always(reader, VALUE_KT, is_positive) ||
           refuse(reader, reaction,
                  "the reverse of a constant rate is infinite at T = 0; raise T, or choose "
                  "another `law`");
}

bool add_reverse(Reader *reader, const Step *step) {
    Model *model = reader->model;
    Process *forward = step->process;
    const Setting *reaction = setting_member(step->entry, "reaction");
    const Setting *reverse_rate = setting_member(step->entry, "reverse_rate");
    if (!step->pattern.is_reversible)
        return !reverse_rate ||
               refuse(reader, reverse_rate, "applies only to a reaction written with <->");
    if (model->payload == PAYLOAD_LABELS && changes_labels_or_heights(model, forward))
        return refuse(
            reader, reaction,
            "a label that is overwritten is lost, so <-> cannot bring it back; write each "
            "direction as a process");
    if (step->overlap != REVERSE_IS_DISTINCT && !makes_or_uses_gas(forward)) {
        const char *part = lopsided_part(reader, step);
        forward->reverse = forward;
        return !part || refuse(reader, reaction,
                               "this step is its own reverse, so it needs one rule for both "
                               "directions, but %s",
                               part);
    }
    Process *reverse = &model->processes[model->process_count++];
    *reverse = process_reversed(model, forward, &model->arena);
    reverse->name = arena_format(&model->arena, "%s_reverse", forward->name);
    reverse->rate = step->reverse_rate;
    reverse->reverse = forward;
    forward->reverse = reverse;
    return choose_reverse_law(reader, step, reverse);
}
