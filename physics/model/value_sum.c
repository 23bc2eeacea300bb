#include "physics/model/value_sum.h"

void value_sum_add(ValueSum *sum, WeightedValue term, Arena *arena) {
    int at = 0;
    while (at < sum->count && sum->terms[at].value != term.value)
        at++;
    if (at == sum->count)
        ARENA_APPEND(arena, sum->terms, sum->count, (WeightedValue){term.value, 0});
    sum->terms[at].weight += term.weight;
    if (sum->terms[at].weight == 0)
        sum->terms[at] = sum->terms[--sum->count];
}

void value_sum_add_all(ValueSum *sum, ValueSum terms, double factor, Arena *arena) {
    for (int i = 0; i < terms.count; i++)
        value_sum_add(sum, (WeightedValue){terms.terms[i].value, factor * terms.terms[i].weight},
                      arena);
}
