#include "physics/model/term.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "physics/base/names.h"

typedef struct {
    const char *at;
    const int *variables;
    Arena *arena;
} Cursor;

enum { CHOICE_LEVEL = 0, POWER_LEVEL = 6 };

// As muparser ranks them. Longer signs come first.
static const struct {
    const char *sign;
    int level;
} infixes[] = {{"?", CHOICE_LEVEL},
               {"||", 1},
               {"&&", 2},
               {"<=", 3},
               {">=", 3},
               {"==", 3},
               {"!=", 3},
               {"<", 3},
               {">", 3},
               {"+", 4},
               {"-", 4},
               {"*", 5},
               {"/", 5},
               {"^", POWER_LEVEL}};

static char peek(Cursor *cursor) {
    cursor->at += strspn(cursor->at, " ");
    return *cursor->at;
}

static Term *parse_from_level(Cursor *cursor, int least);

static void add_argument(Cursor *cursor, Term *call, Term *argument) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers
    ARENA_APPEND(cursor->arena, call->arguments, call->argument_count, argument);
}

static void parse_name(Cursor *cursor, Term *term) {
    while (isalnum((unsigned char)*cursor->at))
        cursor->at++;
    if (*cursor->at == '(') {
        term->kind = TERM_CALL;
        term->function =
            arena_format(cursor->arena, "%.*s", (int)(cursor->at - term->text), term->text);
        while (*cursor->at++ != ')')
            add_argument(cursor, term, parse_from_level(cursor, CHOICE_LEVEL));
    } else if (*term->text == 'v') {
        term->kind = TERM_VARIABLE;
        term->variable = cursor->variables[strtol(term->text + 1, NULL, 10)];
    }
}

static Term *parse_operand(Cursor *cursor) {
    char first = peek(cursor);
    const char *start = cursor->at;
    Term *term = ARENA_NEW(cursor->arena, Term, 1);
    term->text = start;
    if (first == '(') {
        cursor->at++;
        term = parse_from_level(cursor, CHOICE_LEVEL);
        cursor->at++;
    } else if (first == '-' || first == '+') {
        cursor->at++;
        term->kind = TERM_CALL;
        term->function = first == '-' ? "neg" : "pos";
        add_argument(cursor, term, parse_from_level(cursor, POWER_LEVEL));
    } else if (isalpha((unsigned char)first)) {
        parse_name(cursor, term);
    } else {
        char *end;
        (void)strtod(start, &end);
        cursor->at = end;
    }
    term->text = start;
    term->length = (int)(cursor->at - start);
    return term;
}

// -1 if none comes next.
static int next_infix(Cursor *cursor) {
    peek(cursor);
    for (int i = 0; i < LENGTH(infixes); i++)
        if (!strncmp(cursor->at, infixes[i].sign, strlen(infixes[i].sign)))
            return i;
    return -1;
}

// Stops at the first sign that is not an operator of this level or a higher one.
static Term *parse_from_level(Cursor *cursor, int least) {
    Term *left = parse_operand(cursor);
    for (int i = next_infix(cursor); i >= 0 && infixes[i].level >= least; i = next_infix(cursor)) {
        int level = infixes[i].level;
        Term *call = ARENA_NEW(cursor->arena, Term, 1);
        *call = (Term){.kind = TERM_CALL, .text = left->text, .function = infixes[i].sign};
        add_argument(cursor, call, left);
        cursor->at += strlen(infixes[i].sign);
        if (level == CHOICE_LEVEL) {
            add_argument(cursor, call, parse_from_level(cursor, CHOICE_LEVEL));
            cursor->at++;
        }
        bool groups_rightwards = level == CHOICE_LEVEL || level == POWER_LEVEL;
        add_argument(cursor, call, parse_from_level(cursor, level + !groups_rightwards));
        call->length = (int)(cursor->at - call->text);
        left = call;
    }
    return left;
}

Term *term_parse(const char *text, const int *variables, Arena *arena) {
    return parse_from_level(&(Cursor){text, variables, arena}, CHOICE_LEVEL);
}

// clang-format off
#define A {OP_VALUE, 0, 0}
#define B {OP_VALUE, 1, 0}
#define C {OP_VALUE, 2, 0}
#define N(number) {OP_NUMBER, 0, number}
#define DO(operation) {OP_##operation, 0, 0}
#define COSINE A, N(M_PI_2), DO(ADD), DO(SIN)
#define TRUTH_OF_B B, N(1), N(0), DO(SELECT)

static const struct {
    const char *function;
    Instruction steps[14];
} recipes[] = {
    {"+", {A, B, DO(ADD)}},
    {"-", {A, B, DO(SUBTRACT)}},
    {"*", {A, B, DO(MULTIPLY)}},
    {"/", {A, B, DO(DIVIDE)}},
    {"^", {A, B, DO(POWER)}},
    {"<", {A, B, DO(LESS)}},
    {">", {B, A, DO(LESS)}},
    {"<=", {N(1), B, A, DO(LESS), DO(SUBTRACT)}},
    {">=", {N(1), A, B, DO(LESS), DO(SUBTRACT)}},
    {"==", {A, B, DO(EQUAL)}},
    {"!=", {N(1), A, B, DO(EQUAL), DO(SUBTRACT)}},
    {"&&", {A, TRUTH_OF_B, N(0), DO(SELECT)}},
    {"||", {A, N(1), TRUTH_OF_B, DO(SELECT)}},
    {"?", {A, B, C, DO(SELECT)}},
    {"pos", {A}},
    {"neg", {A, DO(NEGATE)}},
    {"abs", {A, DO(ABS)}},
    {"sign", {N(0), A, DO(LESS), A, N(0), DO(LESS), DO(SUBTRACT)}},
    {"floor", {A, DO(FLOOR)}},
    {"ceil", {A, DO(NEGATE), DO(FLOOR), DO(NEGATE)}},
    {"rint", {A, N(0.5), DO(ADD), DO(FLOOR)}},
    {"round", {A, N(0), DO(LESS), N(0.5), A, DO(SUBTRACT), DO(FLOOR), DO(NEGATE),
               A, N(0.5), DO(ADD), DO(FLOOR), DO(SELECT)}},
    {"mod", {A, B, A, B, DO(DIVIDE), DO(FLOOR), DO(MULTIPLY), DO(SUBTRACT)}},
    {"min", {A, B, DO(MIN)}},
    {"max", {A, B, DO(MAX)}},
    {"sum", {A, B, DO(ADD)}},
    {"avg", {A, B, DO(ADD)}},
    {"pow", {A, B, DO(POWER)}},
    {"sqrt", {A, DO(SQRT)}},
    {"exp", {A, DO(EXP)}},
    {"log", {A, DO(LOG)}},
    {"ln", {A, DO(LOG)}},
    {"log2", {A, DO(LOG), N(M_LN2), DO(DIVIDE)}},
    {"log10", {A, DO(LOG), N(M_LN10), DO(DIVIDE)}},
    {"sin", {A, DO(SIN)}},
    {"cos", {COSINE}},
    {"tan", {A, DO(SIN), COSINE, DO(DIVIDE)}},
    {"sinh", {A, DO(EXP), A, DO(NEGATE), DO(EXP), DO(SUBTRACT), N(0.5), DO(MULTIPLY)}},
    {"cosh", {A, DO(EXP), A, DO(NEGATE), DO(EXP), DO(ADD), N(0.5), DO(MULTIPLY)}},
    {"tanh", {N(1), N(2), A, N(2), DO(MULTIPLY), DO(EXP), N(1), DO(ADD), DO(DIVIDE), DO(SUBTRACT)}},
};
// clang-format on

const Instruction *term_recipe(const Term *term) {
    for (int i = 0; i < LENGTH(recipes); i++)
        if (!strcmp(recipes[i].function, term->function))
            return recipes[i].steps;
    return NULL;
}
