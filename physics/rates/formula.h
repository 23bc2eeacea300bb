// Runs a formula on intervals: the result holds every value that the formula takes while time and
// position stay within theirs. That proves the bounds against which changing rates are thinned.
// Intervals of no width give the formula's plain value, with the same bits on every device.
#ifndef KMC_RATES_FORMULA_H
#define KMC_RATES_FORMULA_H

#include "physics/base/interval.h"
#include "physics/base/maths.h"
#include "physics/rates/instruction.h"

typedef struct {
    Interval time, position[3];
} Domain;

PORTABLE Interval interval(double low, double high) {
    Interval result = {low, high};
    return result;
}

// Where the formula has no value, such as the root of a negative number, anything goes.
PORTABLE Interval interval_of_anything(void) {
    return interval(-INFINITY, INFINITY);
}

PORTABLE Interval interval_around(double a, double b) {
    return a < b ? interval(a, b) : interval(b, a);
}

PORTABLE Interval interval_join(Interval a, Interval b) {
    return interval(a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high);
}

PORTABLE bool interval_holds(Interval range, double value) {
    return range.low <= value && value <= range.high;
}

PORTABLE Interval interval_abs(Interval a) {
    Interval ends = interval_around(fabs(a.low), fabs(a.high));
    return interval_holds(a, 0) ? interval(0, ends.high) : ends;
}

// Zero times an unbounded factor is zero, so that a condition can switch off anything.
PORTABLE double bound_product(double a, double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

PORTABLE Interval interval_scale(Interval a, double factor) {
    return interval_around(bound_product(a.low, factor), bound_product(a.high, factor));
}

PORTABLE Interval interval_multiply(Interval a, Interval b) {
    return interval_join(interval_scale(a, b.low), interval_scale(a, b.high));
}

// A divisor that reaches zero is taken to come from above, as a temperature does.
PORTABLE Interval interval_divide(Interval a, Interval b) {
    if (b.low < 0 && b.high >= 0)
        return interval_of_anything();
    double low = b.low + 0.0, high = b.high + 0.0; // turns -0 into 0
    Interval by_low = interval_around(a.low == 0 ? 0 : a.low / low, a.high == 0 ? 0 : a.high / low);
    Interval by_high =
        interval_around(a.low == 0 ? 0 : a.low / high, a.high == 0 ? 0 : a.high / high);
    bool is_known = by_low.low <= by_low.high && by_high.low <= by_high.high;
    return is_known ? interval_join(by_low, by_high) : interval_of_anything();
}

PORTABLE double log_or_limit(double x) {
    return x < 0x1p-1022 ? -INFINITY : x == INFINITY ? x : portable_log(x);
}

// For a function that never falls.
#define INTERVAL_THROUGH(function, a)                                                              \
    ((a).low == (a).high ? interval_of_point(function((a).low))                                    \
                         : interval(function((a).low), function((a).high)))

PORTABLE Interval interval_of_point(double value) {
    return interval(value, value);
}

PORTABLE Interval interval_exp(Interval a) {
    return INTERVAL_THROUGH(portable_exp, a);
}

PORTABLE Interval interval_log(Interval a) {
    return a.low < 0 ? interval_of_anything() : INTERVAL_THROUGH(log_or_limit, a);
}

PORTABLE double whole_power(double base, int exponent) {
    double result = 1;
    for (; exponent; exponent /= 2) {
        result *= exponent % 2 ? base : 1;
        base *= base;
    }
    return result;
}

PORTABLE Interval interval_power(Interval base, Interval exponent) {
    double size = fabs(exponent.low);
    if (exponent.low != exponent.high || size != floor(size) || size > 1024)
        return interval_exp(interval_multiply(interval_log(base), exponent));
    int whole = (int)size;
    base = whole % 2 ? base : interval_abs(base);
    Interval power = interval(whole_power(base.low, whole), whole_power(base.high, whole));
    return exponent.low < 0 ? interval_divide(interval(1, 1), power) : power;
}

PORTABLE Interval interval_sin(Interval a) {
    const double per_turn = 0x1.45f306dc9c883p-3;
    double from = a.low * per_turn, to = a.high * per_turn;
    if (!(to - from < 1))
        return interval(-1, 1);
    Interval ends = interval_around(portable_sin_of_turns(from), portable_sin_of_turns(to));
    return interval(floor(from - 0.75) < floor(to - 0.75) ? -1 : ends.low,
                    floor(from - 0.25) < floor(to - 0.25) ? 1 : ends.high);
}

// How many knots lie at or before the argument.
PORTABLE int knots_before(const double *knots, int count, double argument) {
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (knots[middle] <= argument)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

PORTABLE double table_at(const double *knots, int count, int before, double argument) {
    const double *results = knots + count;
    if (before == 0 || before == count)
        return results[before ? count - 1 : 0];
    double share = (argument - knots[before - 1]) / (knots[before] - knots[before - 1]);
    return results[before - 1] + share * (results[before] - results[before - 1]);
}

PORTABLE Interval interval_table(Interval a, const double *knots, int count) {
    int first = knots_before(knots, count, a.low), last = knots_before(knots, count, a.high);
    Interval range =
        interval_around(table_at(knots, count, first, a.low), table_at(knots, count, last, a.high));
    for (int i = first; i < last; i++)
        range = interval_join(range, interval_of_point(knots[count + i]));
    return range;
}

PORTABLE Interval apply_unary(const Instruction *instruction, const double *values, Interval a) {
    switch (instruction->operation) {
    case OP_NEGATE:
        return interval(-a.high, -a.low);
    case OP_ABS:
        return interval_abs(a);
    case OP_FLOOR:
        return interval(floor(a.low), floor(a.high));
    case OP_SQRT:
        return a.low < 0 ? interval_of_anything() : interval(sqrt(a.low), sqrt(a.high));
    case OP_EXP:
        return interval_exp(a);
    case OP_LOG:
        return interval_log(a);
    case OP_SIN:
        return interval_sin(a);
    default:
        return interval_table(a, values + instruction->index, (int)instruction->number);
    }
}

PORTABLE Interval apply_binary(Operation operation, Interval a, Interval b) {
    switch (operation) {
    case OP_ADD:
        return interval(a.low + b.low, a.high + b.high);
    case OP_SUBTRACT:
        return interval(a.low - b.high, a.high - b.low);
    case OP_MULTIPLY:
        return interval_multiply(a, b);
    case OP_DIVIDE:
        return interval_divide(a, b);
    case OP_POWER:
        return interval_power(a, b);
    case OP_MIN:
        return interval(a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high);
    case OP_MAX:
        return interval(a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high);
    case OP_LESS:
        return interval(a.high < b.low, a.low < b.high);
    default:
        return interval(a.low == b.high && a.high == b.low, a.low <= b.high && b.low <= a.high);
    }
}

PORTABLE Interval apply_select(Interval condition, Interval yes, Interval no) {
    if (!interval_holds(condition, 0))
        return yes;
    return condition.low == condition.high ? no : interval_join(yes, no);
}

PORTABLE_CALL Interval formula_range(const Instruction *next, const double *values,
                                     const Domain *domain) {
    Interval stack[FORMULA_STACK_DEPTH], top = {0, 0};
    for (int depth = 0; next->operation != OP_END; next++) {
        Operation operation = next->operation;
#ifdef __clang_analyzer__ // it cannot know that a program pops only what it has pushed
        if ((operation > OP_TABLE && depth < 1) || (operation > OP_EQUAL && depth < 2))
            break;
#endif
        if (operation <= OP_POSITION) {
            stack[depth++] = top;
            top =
                operation == OP_TIME ? domain->time
                : operation == OP_POSITION
                    ? domain->position[next->index]
                    : interval_of_point(operation == OP_VALUE ? values[next->index] : next->number);
        } else if (operation <= OP_TABLE) {
            top = apply_unary(next, values, top);
        } else if (operation <= OP_EQUAL) {
            top = apply_binary(operation, stack[--depth], top);
        } else {
            depth -= 2;
            top = apply_select(stack[depth], stack[depth + 1], top);
        }
        top = top.low <= top.high ? top : interval_of_anything();
    }
    return top;
}

#endif
