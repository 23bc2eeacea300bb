// A formula of time and position, as a program for a stack. formula.h runs it.
#ifndef KMC_RATES_INSTRUCTION_H
#define KMC_RATES_INSTRUCTION_H

#include <stdint.h>

typedef enum {
    OP_END, // the one entry of the stack is the result
    // These push an entry.
    OP_NUMBER,   // Instruction.number
    OP_VALUE,    // values[index], which is taken as a plain number
    OP_TIME,     // since the start of the run
    OP_POSITION, // Cartesian, along axis `index`
    // These replace the top entry.
    OP_NEGATE,
    OP_ABS,
    OP_FLOOR,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_SIN,
    // Linear between `number` knots, and constant beyond them. values[index] on hold their
    // increasing arguments, then their results.
    OP_TABLE,
    // These replace the top two, of which the lower is the left operand.
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_LESS, // 1 or 0
    OP_EQUAL,
    // Replaces the top three, pushed as a, b, c, by a != 0 ? b : c.
    OP_SELECT,
} Operation;

typedef struct {
    Operation operation;
    int32_t index;
    double number;
} Instruction;

enum { FORMULA_STACK_DEPTH = 16 };

#endif
