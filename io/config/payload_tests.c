// `label` and `relative_height`: tests of one site against another.
#include <string.h>

#include "io/config/payload.h"
#include "physics/model/payload.h"
#include "physics/model/species_set.h"

static bool read_difference(Reader *reader, const Setting *setting, int32_t *difference) {
    return read_int(reader, setting, -MAX_HEIGHT, MAX_HEIGHT, difference);
}

// A number, [least, most], or a comparison such as ">= 0".
static bool read_height_test(Reader *reader, const Setting *setting, PayloadTest *test) {
    enum { OPEN = INT32_MAX };
    static const struct {
        const char *sign;
        PayloadTest test; // for a number of 0
    } comparisons[] = {
        {"<=", {TEST_WITHIN, -OPEN, 0}}, {"<", {TEST_WITHIN, -OPEN, -1}},
        {">=", {TEST_WITHIN, 0, OPEN}},  {">", {TEST_WITHIN, 1, OPEN}},
        {"!=", {TEST_OUTSIDE, 0, 0}},    {"==", {TEST_WITHIN, 0, 0}},
    };
    *test = (PayloadTest){TEST_WITHIN, 0, 0};
    if (setting->kind == SETTING_LIST)
        return read_list(reader, setting, 2, 2) &&
               read_difference(reader, &setting->items[0], &test->low) &&
               read_difference(reader, &setting->items[1], &test->high) &&
               (test->low <= test->high ||
                refuse(reader, setting, "write the least difference first"));
    Setting number = *setting;
    for (int i = 0; setting->text && number.text == setting->text && i < LENGTH(comparisons); i++) {
        const char *text = setting->text + strspn(setting->text, " \t");
        size_t length = strlen(comparisons[i].sign);
        if (!strncmp(text, comparisons[i].sign, length)) {
            *test = comparisons[i].test;
            number.text = text + length;
        }
    }
    int32_t difference = 0;
    if (!read_difference(reader, &number, &difference))
        return false;
    *test = payload_test_shifted(*test, difference);
    return true;
}

bool read_payload_test(Reader *reader, const Setting *group, PayloadTest *test) {
    static const char *const names[] = {"like", "unlike"};
    const Setting *label = setting_member(group, "label");
    const Setting *height = setting_member(group, "relative_height");
    int is_unlike = 0;
    if (!check_payload(reader, label, PAYLOAD_LABELS) ||
        !check_payload(reader, height, PAYLOAD_HEIGHTS) ||
        !read_choice(reader, label, (Choices){"test of labels", names, LENGTH(names)}, &is_unlike))
        return false;
    if (label)
        *test = is_unlike ? UNLIKE_LABELS : LIKE_LABELS;
    return !height || read_height_test(reader, height, test);
}

// Whether a pair would match both ways round for some heights, and one way only for others.
static bool counts_some_pairs_twice(const Pattern *pattern, PayloadTest test) {
    const PatternSite *a = &pattern->sites[0], *b = &pattern->sites[1];
    bool can_turn = pattern->site_count == 2 && pattern->form != PATTERN_EXPLICIT &&
                    pattern->types[0] == pattern->types[1] && a->after == b->after &&
                    a->payload_add == b->payload_add &&
                    species_set_size(species_set_common(a->before, b->before)) > 0;
    return can_turn && test.low != -test.high &&
           (test.kind == TEST_OUTSIDE || (test.low <= 0 && test.high >= 0));
}

bool read_comparisons(Reader *reader, const Setting *entry, Pattern *pattern) {
    PayloadTest test = {TEST_NONE, 0, 0};
    if (!read_payload_test(reader, entry, &test))
        return false;
    if (test.kind == TEST_NONE)
        return true;
    bool of_labels = reader->model->payload == PAYLOAD_LABELS;
    const Setting *setting = setting_member(entry, of_labels ? "label" : "relative_height");
    if (pattern->site_count == 1)
        return refuse(reader, setting,
                      "compares the positions of a pattern, and this has one; to test its "
                      "neighbours, move it into a count of `neighbours`");
    if (counts_some_pairs_twice(pattern, test))
        return refuse(reader, setting,
                      "holds both ways round for some pairs, which would count twice; split the "
                      "entry in two, as in relative_height = 0 and relative_height = \"> 0\"");
    // Equality is tested between every two, so that orderings of the same sites merge.
    bool every_pair = of_labels || payload_test_equal(test, LIKE_LABELS);
    for (int position = 1; position < pattern->site_count; position++)
        for (int reference = 0; reference < (every_pair ? position : 1); reference++)
            ARENA_APPEND(&reader->scratch, pattern->comparisons, pattern->comparison_count,
                         (Comparison){position, reference, test, every_species(reader->model)});
    return true;
}
