#include "app/published.h"

Outcome command_summary(const Options *options, Error *error) {
    return print_published(options->operand, print_summary, error);
}
