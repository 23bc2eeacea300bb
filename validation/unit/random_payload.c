// The labels, heights and tracers of a random model.
#include "validation/unit/model_writer.h"

void put_species(Writer *writer) {
    put(writer, "species = (");
    for (int i = 0; i < writer->species_count; i++)
        put(writer, "{ name = \"%c\"; tracer = %s; },", 'A' + i,
            writer->payload == PAYLOAD_TRACERS && i % 2 ? "true" : "false");
    put(writer, ");\n");
    if (writer->payload == PAYLOAD_LABELS)
        put(writer, "labels = %s;\n",
            below(writer, 4) ? "{ from = 4294967293.0; to = 4294967295.0; }" : "\"unique\"");
    if (writer->payload == PAYLOAD_HEIGHTS)
        put(writer, "heights = %s;\n",
            below(writer, 2) ? "{ from = -1; to = 1; }" : "\"1e8 + floor(x / 2)\"");
}

static void put_test(Writer *writer) {
    static const char *const heights[] = {"0", "-1", "\"> 0\"", "\"!= 0\"", "[-1, 1]", "[1, 2]"};
    if (writer->payload == PAYLOAD_LABELS)
        put(writer, "label = \"%s\"; ", below(writer, 2) ? "like" : "unlike");
    else
        put(writer, "relative_height = %s; ", heights[below(writer, 6)]);
}

static void put_conditions(Writer *writer, char conditions[3][4], int sites,
                           const char *separator) {
    for (int i = 0; i < sites; i++)
        put(writer, "%s%s", i ? separator : "", conditions[i]);
}

// Half of the steps leave every species as it is.
static void put_step_reaction(Writer *writer, int sites) {
    if (below(writer, 2)) {
        put_reaction(writer, sites);
        return;
    }
    char conditions[3][4];
    for (int i = 0; i < sites; i++)
        any_condition(writer, conditions[i]);
    put(writer, "reaction = \"");
    put_conditions(writer, conditions, sites, " + ");
    put(writer, " -> ");
    put_conditions(writer, conditions, sites, " + ");
    put(writer, "\"; ");
}

static void put_step(Writer *writer, int index) {
    int sites = 1 + below(writer, 3);
    put(writer, "{ name = \"step%d\"; law = \"glauber\"; ", index);
    put_step_reaction(writer, sites);
    put_geometry(writer, sites);
    put(writer, writer->payload == PAYLOAD_LABELS ? "label_from = (" : "height_change = (");
    for (int i = 0; i < sites; i++) {
        if (writer->payload == PAYLOAD_HEIGHTS)
            put(writer, "%d,", below(writer, 4) - 1);
        else if (below(writer, 5))
            put(writer, "%d,", 1 + below(writer, sites));
        else
            put(writer, "\"new\",");
    }
    put(writer, "); ");
    if (sites > 1 && below(writer, 2))
        put_test(writer);
    put(writer, "neighbours = { n = { species = \"A|B\"; relative_to = %d; ",
        1 + below(writer, sites));
    put_test(writer);
    put(writer, "}; }; rate = \"%s\"; },\n", below(writer, 2) ? "1 / (1 + n)" : "0.7");
}

void put_payload_processes(Writer *writer) {
    if (writer->payload == PAYLOAD_TRACERS) {
        put(writer,
            "{ name = \"hop\"; reaction = \"B + A -> A + B\"; rate = 2; law = \"glauber\"; },\n"
            "{ name = \"swap\"; reaction = \"B + B -> B + B\"; tracer_from = [2, 1]; rate = 1; ");
        put_geometry(writer, 2);
        put(writer, "},\n");
    }
    if (writer->payload == PAYLOAD_TRACERS && writer->species_count > 3)
        put(writer, "{ name = \"turn\"; reaction = \"B -> D\"; tracer_from = 1; rate = 0.2; "
                    "law = \"constant\"; },\n");
    if (writer->payload == PAYLOAD_LABELS)
        put(writer,
            "{ name = \"take\"; reaction = \"A|B + A|B -> A|B + A|B\"; label_from = [2, 2]; "
            "rate = 0.5; law = \"metropolis\"; },\n");
    if (writer->payload == PAYLOAD_LABELS || writer->payload == PAYLOAD_HEIGHTS)
        for (int i = below(writer, 3); i >= 0; i--)
            put_step(writer, i);
}

void put_payload_interactions(Writer *writer) {
    if (writer->payload != PAYLOAD_LABELS && writer->payload != PAYLOAD_HEIGHTS)
        return;
    for (int i = below(writer, 3); i >= 0; i--) {
        int sites = below(writer, 4) ? 2 : 3;
        char conditions[3][4];
        for (int site = 0; site < sites; site++)
            any_condition(writer, conditions[site]);
        put(writer, "{ species = [\"");
        put_conditions(writer, conditions, sites, "\", \"");
        put(writer, "\"]; ");
        put_geometry(writer, sites);
        put_test(writer);
        put(writer, "energy = %g; },\n", 0.05 * (below(writer, 21) - 10));
    }
}
