// An axis of a plot: where numbers fall, and its ticks.
#ifndef KMC_REPORT_SCALE_H
#define KMC_REPORT_SCALE_H

#include <stdint.h>

#include "io/report/page.h"

enum { MOST_TICKS = 32 };

typedef struct {
    double low, high;
    bool is_log;
    double start, end; // where low and high are drawn
    double ticks[MOST_TICKS];
    int tick_count;
} Scale;

// The numbers that an axis must show. Zeroed at first.
typedef struct {
    double *values; // finite
    int64_t count;
} Spread;

// Of doubles, for qsort.
int compare_numbers(const void *left, const void *right);

void spread_add(Spread *spread, double value, Arena *arena);
// Whether the largest value is `ratio` times the least, and `crowding` times a third of them. It is
// false for any negative value, or more than a few zeros. Sorts the values.
bool spread_suits_log(Spread *spread, double ratio, double crowding);
// Spans the values, and `margin` of that on each side. A log scale leaves out all but positive
// ones.
Scale scale_over(const Spread *spread, bool is_log, double margin);

// NAN for a value that the scale cannot show.
double scale_place(const Scale *scale, double value);

// Writes a number as the content of an SVG text, with a raised exponent if it needs one.
void put_number(FILE *svg, double value, int digits);
// Of the widest label of a tick.
double scale_label_width(const Scale *scale);
void scale_label_tick(FILE *svg, const Scale *scale, int tick, TextPlace place);

// Each draws ticks, labels and a title beside the area that the two scales span.
void draw_x_axis(FILE *svg, const Scale *x, const Scale *y, const char *title, Arena *arena);
void draw_y_axis(FILE *svg, const Scale *x, const Scale *y, const char *title, Arena *arena);
enum { X_AXIS_HEIGHT = 56, Y_TITLE_WIDTH = 40 };

#endif
