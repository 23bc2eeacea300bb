// The tree of an expression that muparser has accepted, and how the engine computes each node.
#ifndef KMC_MODEL_TERM_H
#define KMC_MODEL_TERM_H

#include "physics/base/arena.h"
#include "physics/rates/instruction.h"

typedef enum { TERM_CONSTANT, TERM_VARIABLE, TERM_CALL } TermKind;

typedef struct Term Term;
struct Term {
    TermKind kind;
    const char *text; // the term is an expression of its own, `length` bytes from here
    int length;
    int variable;         // in the scope
    const char *function; // or an operator; the signs are "neg" and "pos", and a choice is "?"
    Term **arguments;
    int argument_count;
    void *parser; // muparser's, once the term has been evaluated
};

// `text` calls its variables v0, v1, ..., which stand for those in `variables`.
Term *term_parse(const char *text, const int *variables, Arena *arena);

// Instructions up to OP_END, in which OP_VALUE stands for the argument `index`. NULL for a
// function that the engine cannot compute. With more than two arguments, min, max, sum and avg
// repeat all but the first instruction; avg gives the sum.
const Instruction *term_recipe(const Term *term);

#endif
