#include "app/published.h"

Outcome command_table(const Options *options, Error *error) {
    return print_published(options->operand, print_table, error);
}
