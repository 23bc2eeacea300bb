#include "app/options.h"

#include <getopt.h>
#include <stdlib.h>

#include "app/machine.h"
#include "physics/base/names.h"

enum { MAX_THREADS = 4096 };
static const double USUAL_LAUNCH_MS = 2, MAX_LAUNCH_MS = 50;

// One use of an option.
typedef struct Given {
    Origin origin;
    const char *value;
    Options *options;
    Error *error;
} Given;

// A finite number that is not negative, at the start of `text`. Returns what follows, or NULL.
static const char *read_amount(const char *text, double *amount) {
    char *end = NULL;
    *amount = strtod(text, &end);
    return end > text && isfinite(*amount) && *amount >= 0 ? end : NULL;
}

static bool read_clock_time(const char *text, double *seconds) {
    *seconds = 0;
    for (int field = 0; field < 3; field++) {
        double amount = 0;
        text = read_amount(text, &amount);
        if (!text || *text++ != (field < 2 ? ':' : '\0'))
            return false;
        *seconds = 60 * *seconds + amount;
    }
    return true;
}

static bool read_duration(const Given *given, double *seconds) {
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    const char *suffix = read_amount(given->value, seconds);
    for (int i = 0; suffix && i < LENGTH(units); i++) {
        if (strcmp(suffix, units[i].suffix) == 0) {
            *seconds *= units[i].seconds;
            return true;
        }
    }
    return read_clock_time(given->value, seconds) ||
           fail_at(given->error, &given->origin,
                   "\"%s\" is not a length of time. Give seconds, or write 90s, 30m, 2h, 1d or "
                   "HH:MM:SS",
                   given->value);
}

static bool take_folder(const Given *given) {
    given->options->folder = given->value;
    return *given->value || fail_at(given->error, &given->origin, "the folder's name is empty");
}

static bool take_override(const Given *given) {
    Options *options = given->options;
    ARENA_APPEND(&options->arena, options->overrides, options->override_count, given->value);
    return true;
}

static bool take_process(const Given *given) {
    given->options->process = given->value;
    return true;
}

static bool take_file(const Given *given) {
    given->options->file = given->value;
    return *given->value || fail_at(given->error, &given->origin, "the file's name is empty");
}

static bool take_janaf(const Given *given) {
    given->options->janaf = given->value;
    return true;
}

static bool take_point(const Given *given) {
    given->options->export.point = given->value;
    return true;
}

static bool take_replica(const Given *given) {
    given->options->export.replica = given->value;
    return true;
}

static bool take_frame(const Given *given) {
    given->options->export.frame = given->value;
    return true;
}

static bool take_time(const Given *given) {
    given->options->export.time = given->value;
    return true;
}

static bool take_cells(const Given *given) {
    given->options->export.cells = given->value;
    return true;
}

static bool take_pixels(const Given *given) {
    given->options->export.pixels = given->value;
    return true;
}

static bool take_hidden(const Given *given) {
    const char **hidden = &given->options->export.hidden;
    *hidden = *hidden ? arena_format(&given->options->arena, "%s,%s", *hidden, given->value)
                      : given->value;
    return true;
}

static bool take_species(const Given *given) {
    given->options->export.shows_species = true;
    return true;
}

static bool take_device(const Given *given) {
    return device_find(given->value, &given->origin, &given->options->device, given->error);
}

static bool take_method(const Given *given) {
    given->options->has_method = true;
    return method_find(given->value, &given->origin, &given->options->method, given->error);
}

static bool take_threads(const Given *given) {
    double count = 0;
    const char *rest = read_amount(given->value, &count);
    if (!rest || *rest || count < 1 || count > MAX_THREADS || count != floor(count))
        return fail_at(given->error, &given->origin, "\"%s\" is not a whole number from 1 to %d",
                       given->value, MAX_THREADS);
    given->options->threads = (int)count;
    return true;
}

static bool take_max_walltime(const Given *given) {
    return read_duration(given, &given->options->max_walltime);
}

static bool take_checkpoint_every(const Given *given) {
    return read_duration(given, &given->options->checkpoint_every);
}

static bool take_launch_time(const Given *given) {
    double milliseconds = 0;
    const char *rest = read_amount(given->value, &milliseconds);
    if (!rest || *rest || milliseconds == 0 || milliseconds > MAX_LAUNCH_MS)
        return fail_at(given->error, &given->origin,
                       "\"%s\" is not a number of milliseconds above 0 and at most %g",
                       given->value, MAX_LAUNCH_MS);
    given->options->launch_time = milliseconds / 1000;
    return true;
}

static bool take_overwrite(const Given *given) {
    given->options->overwrite = true;
    return true;
}

static bool take_quiet(const Given *given) {
    given->options->quiet = true;
    return true;
}

static bool take_help(const Given *given) {
    given->options->help = true;
    return true;
}

static const OptionRule rules[] = {
    {"--output", 'o', "DIR", OPTIONS_RUN, take_folder, "the folder to write"},
    {"--set", 0, "PATH=VALUE", OPTIONS_PLAN, take_override,
     "replace a setting, as in --set run.time=50"},
    {"--process", 0, "NAME", OPTIONS_CHECK, take_process, "show its energies, barrier and rate"},
    {"--device", 0, "DEVICE", OPTIONS_PLAN, take_device, "auto (default), cpu or gpu"},
    {"--method", 0, "METHOD", OPTIONS_PLAN, take_method,
     "auto (default), direct, thinning or relaxation"},
    {"--threads", 0, "N", OPTIONS_PLAN, take_threads, "CPU threads (default: all that it may use)"},
    {"--max-walltime", 0, "TIME", OPTIONS_RUN, take_max_walltime,
     "stop with a checkpoint after 90, 30m, 2h, HH:MM:SS"},
    {"--checkpoint-every", 0, "TIME", OPTIONS_RUN, take_checkpoint_every,
     "default: 30s, or longer for a large job"},
    {"--launch-time", 0, "MS", OPTIONS_RUN, take_launch_time,
     "length of a GPU launch (default 2, at most 50)"},
    {"--overwrite", 0, NULL, OPTIONS_RUN, take_overwrite, "discard the run that is in the folder"},
    {"--output", 'o', "FILE", OPTIONS_FILE, take_file, "the file to write"},
    {"--overwrite", 0, NULL, OPTIONS_IMPORT, take_overwrite, "replace the file if it exists"},
    {"--janaf", 0, "DIR", OPTIONS_SOURCE, take_janaf, "the JANAF tables that a kmcos model uses"},
    {"--point", 0, "WHICH", OPTIONS_EXPORT, take_point,
     "of the sweep: its number from 0, or as in T=600,p=0.1"},
    {"--replica", 0, "N", OPTIONS_EXPORT, take_replica, "counted from 0 (default 0)"},
    {"--frame", 0, "WHICH", OPTIONS_EXPORT, take_frame,
     "snapshots: a number from 0, a range as in 2:5, or all"},
    {"--time", 0, "T", OPTIONS_EXPORT, take_time, "the snapshot at this time"},
    {"--cells", 0, "RANGES", OPTIONS_EXPORT, take_cells,
     "only a slice or a block, as in z=5 or x=0:99,y=0:99"},
    {"--pixels", 0, "N", OPTIONS_EXPORT, take_pixels, "a picture's longer side (default 1200)"},
    {"--hide", 0, "SPECIES", OPTIONS_EXPORT, take_hidden, "leave these out of a picture"},
    {"--species", 0, NULL, OPTIONS_EXPORT, take_species,
     "colour by species, not by label or height"},
    {"--quiet", 'q', NULL, OPTIONS_COMMON, take_quiet, "print no progress and no notes"},
    {"--help", 'h', NULL, OPTIONS_COMMON, take_help, "print this help"},
    {"--version", 0, NULL, OPTIONS_ALONE, NULL, "print the version"},
    {"--man-page", 0, NULL, OPTIONS_ALONE, NULL, "print the man page, in roff"},
    {"--bash-completion", 0, NULL, OPTIONS_ALONE, NULL,
     "print the script that completes commands in bash"},
};
enum { RULE_COUNT = LENGTH(rules) };

const OptionRule *options_next(const OptionRule *rule, unsigned groups) {
    for (rule = rule ? rule + 1 : rules; rule < rules + RULE_COUNT; rule++)
        if (rule->group & groups)
            return rule;
    return NULL;
}

void options_print_help(FILE *stream, unsigned groups) {
    for (const OptionRule *rule = NULL; (rule = options_next(rule, groups));) {
        char form[64];
        snprintf(form, sizeof form, "%s %s", rule->name, rule->value ? rule->value : "");
        if (rule->letter)
            fprintf(stream, "  -%c, %-24s %s\n", rule->letter, form, rule->help);
        else
            fprintf(stream, "      %-24s %s\n", form, rule->help);
    }
}

// The rules in the form that getopt_long takes.
typedef struct {
    struct option longs[RULE_COUNT + 1];
    char letters[2 * RULE_COUNT + 3];
} Syntax;
enum { OPERAND = 1, MISSING_VALUE = ':', UNKNOWN = '?', LONG_OPTION = 256 };

static Syntax syntax_of_rules(void) {
    Syntax syntax = {.letters = "-:"}; // keep the words in order, and print no errors
    char *letter = strchr(syntax.letters, '\0');
    for (int i = 0; i < RULE_COUNT; i++) {
        int argument = rules[i].value ? required_argument : no_argument;
        syntax.longs[i] = (struct option){rules[i].name + 2, argument, NULL, LONG_OPTION};
        if (rules[i].letter)
            *letter++ = rules[i].letter;
        if (rules[i].letter && rules[i].value)
            *letter++ = ':';
    }
    return syntax;
}

// Takes only whole names: an abbreviation would change its meaning when an option is added.
// Of two rules with one name, that of the command's groups wins.
static const OptionRule *find_rule(const char *typed, int letter, unsigned groups, Error *error) {
    const char *names[RULE_COUNT];
    int name_count = 0;
    const OptionRule *found = NULL;
    for (int i = 0; i < RULE_COUNT; i++) {
        if ((typed[1] == '-' ? strcmp(typed, rules[i].name) == 0 : letter == rules[i].letter) &&
            (!found || rules[i].group & groups))
            found = &rules[i];
        if (rules[i].group & groups)
            names[name_count++] = rules[i].name;
    }
    if (found)
        return found;
    error_set(error, ERROR_INPUT, NULL, "unknown option \"%s\"", typed);
    names_suggest(names, name_count, typed, error);
    return NULL;
}

static bool take_operand(const char *word, Options *options, Error *error) {
    if (options->operand)
        return fail_input(error, "unexpected \"%s\" after \"%s\". Quote a value that holds spaces",
                          word, options->operand);
    options->operand = word;
    return *word || fail_input(error, "the path is empty");
}

static bool take_option(const char *word, int code, unsigned groups, Options *options,
                        Error *error) {
    const char *typed = arena_format(&options->arena, "%.*s", (int)strcspn(word, "="), word);
    const OptionRule *rule = find_rule(typed, code == MISSING_VALUE ? optopt : code, groups, error);
    if (!rule)
        return false;
    Given given = {{.file = typed}, optarg, options, error};
    if (!(rule->group & groups))
        return fail_at(error, &given.origin, "this command does not take that option");
    if (code == MISSING_VALUE || (rule->value && strncmp(optarg, "--", 2) == 0))
        return fail_at(error, &given.origin, "needs a value: %s %s", typed, rule->value);
    if (code == UNKNOWN)
        return fail_at(error, &given.origin, "takes no value");
    return rule->take(&given);
}

bool options_parse(int count, char **words, unsigned groups, Options *options, Error *error) {
    *options = (Options){.threads = machine_threads(),
                         .max_walltime = INFINITY,
                         .checkpoint_every = NAN,
                         .launch_time = USUAL_LAUNCH_MS / 1000};
    Syntax syntax = syntax_of_rules();
    for (;;) {
        const char *word = words[optind];
        int code = getopt_long(count, words, syntax.letters, syntax.longs, NULL);
        if (code == -1)
            break;
        if (code == OPERAND ? !take_operand(word, options, error)
                            : !take_option(word, code, groups, options, error))
            return false;
    }
    for (int i = optind; i < count; i++) // the words after "--"
        if (!take_operand(words[i], options, error))
            return false;
    return true;
}
