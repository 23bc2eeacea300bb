// The colours of pictures and plots.
#ifndef KMC_PICTURE_COLOUR_H
#define KMC_PICTURE_COLOUR_H

#include <stdint.h>

typedef uint32_t Colour; // 0xRRGGBB

static inline int colour_channel(Colour colour, int channel) {
    return (int)(colour >> (16 - 8 * channel) & 0xff);
}

// `share` of the way from one to the other.
Colour colour_between(Colour from, Colour to, double share);
// For things without an order. The first few differ most, also in lightness.
Colour colour_of_category(int index);
// For any number of things. Near labels get unrelated colours.
Colour colour_of_label(uint32_t label);
// For an amount from 0 to 1: dark blue through green to yellow, ever lighter.
Colour colour_of_amount(double amount);

#endif
