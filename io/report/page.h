// HTML and SVG as text. Whatever the user may have written goes through put_escaped.
#ifndef KMC_REPORT_PAGE_H
#define KMC_REPORT_PAGE_H

#include <stdio.h>

#include "physics/base/arena.h"

typedef struct {
    FILE *stream;
    Arena arena; // for anything that is needed until the page is written
    int figure_count;
} Page;

// Safe between tags and within a quoted attribute.
void put_escaped(FILE *stream, const char *text);
// <tag>text</tag>
void put_element(FILE *stream, const char *tag, const char *text);
void put_base64(FILE *stream, const void *bytes, size_t count);

// Text that is written through a stream, to be used as a whole.
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} Capture;

void capture_begin(Capture *capture, Arena *arena);
// The arena owns the text.
const char *capture_end(Capture *capture, Arena *arena);

enum { FIGURE_WIDTH = 560, FONT_SIZE = 15 };

// A figure is SVG that stands on its own, so that it can be saved for a talk.
void figure_begin(Page *page, Capture *figure, double height);
void figure_end(Page *page, Capture *figure, const char *caption);

typedef struct {
    double x, y;
    const char *anchor; // "start", "middle" or "end"
    bool is_upright;    // reads from the bottom to the top
} TextPlace;

// Leaves the element open for its content and "</text>".
void svg_text_begin(FILE *svg, TextPlace place);
void svg_text(FILE *svg, TextPlace place, const char *text);
// About as wide as the text is drawn.
double text_width(const char *text);
// Drops the middle of a text that is wider than this.
const char *text_shortened(const char *text, double width, Arena *arena);

#endif
