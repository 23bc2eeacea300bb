#include "io/picture/colour.h"

#include <math.h>

#include "physics/base/names.h"

Colour colour_between(Colour from, Colour to, double share) {
    Colour mixed = 0;
    for (int channel = 0; channel < 3; channel++)
        mixed = mixed << 8 | (Colour)lround((1 - share) * colour_channel(from, channel) +
                                            share * colour_channel(to, channel));
    return mixed;
}

static Colour along(const Colour *stops, int count, double amount) {
    double place = fmin(fmax(amount, 0), 1) * (count - 1);
    int below = (int)fmin(place, count - 2);
    return colour_between(stops[below], stops[below + 1], place - below);
}

Colour colour_of_category(int index) {
    static const Colour first[] = {0x2166ac, 0xe8772e, 0x1a9e77, 0xc2305a,
                                   0x7e62b8, 0xe0b326, 0x5cb8e6, 0x6b5344};
    return index < LENGTH(first) ? first[index] : colour_of_label((uint32_t)index);
}

Colour colour_of_label(uint32_t label) {
    static const Colour hues[] = {0x28508c, 0x2f8fc0, 0x2fae9b, 0x8fc45a, 0xf3cb4c,
                                  0xf08c3a, 0xd9484a, 0xa8478f, 0x5f4ba0};
    // Multiples of irrational numbers spread evenly, and never repeat.
    double hue = fmod(label * 0.6180339887498949, 1), paleness = fmod(label * 0.41421356237, 1);
    return colour_between(along(hues, LENGTH(hues), hue), 0xffffff, 0.45 * paleness);
}

Colour colour_of_amount(double amount) {
    static const Colour stops[] = {0x261c5c, 0x2c4a8e, 0x24789c, 0x27a392,
                                   0x6cc66f, 0xc3dc55, 0xfcee8a};
    return along(stops, LENGTH(stops), amount);
}
