// Arithmetic expressions of named variables, through muparser.
#ifndef KMC_MODEL_EXPRESSION_H
#define KMC_MODEL_EXPRESSION_H

#include "physics/model/model.h"
#include "physics/model/term.h"

typedef struct {
    const char *const *names; // may hold any text, such as "coverage.Li+" or "coverage.*"
    int count;
    Units units; // decides the value of kB
} Scope;

typedef struct Expression Expression;

// Returns NULL and names the fault, with the nearest name for an unknown one.
Expression *expression_create(const char *text, const Scope *scope, const Origin *origin,
                              Error *error);
// `variables` has a value for each name of the scope. The result may be infinite or NaN.
// One expression serves one thread at a time.
double expression_evaluate(Expression *expression, const double *variables);
bool expression_uses(const Expression *expression, int variable);
// The names of the scope that it uses. Takes NULL.
const int *expression_variables(const Expression *expression, int *count);
// The expression owns its tree.
Term *expression_tree(Expression *expression);
// Reads only the variables that the term uses.
double expression_evaluate_term(Expression *expression, Term *term, const double *variables);
void expression_free(Expression *expression); // takes NULL

// Sets `mentioned[i]` for each name of the scope in `text`, which may hold other names as well.
void expression_mark_names(const char *text, const Scope *scope, bool *mentioned);

// The bytes of the name of the scope, or the number, word or sign, that starts `text`.
int expression_token_length(const char *text, const Scope *scope, bool *is_variable);

// In eV/K for physical units.
double boltzmann_constant(Units units);

#endif
