#include "physics/measure/batch_means.h"

#include <math.h>

enum { LEAST_BATCHES = 6 };
static const double MOST_CORRELATION = 0.5; // between neighbouring batches

double batch_means_error(const double *times, const double *values, int count) {
    if (count < LEAST_BATCHES)
        return NAN;
    double duration = times[count] - times[0];
    double offset = 0; // of the mean from the first value, so that equal values leave exactly 0
    for (int i = 0; i < count; i++)
        offset += (times[i + 1] - times[i]) / duration * (values[i] - values[0]);

    double squares = 0, products = 0, previous = 0;
    for (int i = 0; i < count; i++) {
        double scaled =
            sqrt((times[i + 1] - times[i]) / duration) * (values[i] - values[0] - offset);
        squares += scaled * scaled;
        products += scaled * previous;
        previous = scaled;
    }
    if (squares == 0)
        return 0;
    double correlation = fmax(products / squares, 0);
    if (correlation > MOST_CORRELATION)
        return NAN;
    return sqrt(squares / (count - 1) * (1 + correlation) / (1 - correlation));
}
