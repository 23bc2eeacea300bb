// The state in which a replica starts.
#ifndef KMC_MODEL_INITIAL_H
#define KMC_MODEL_INITIAL_H

#include "physics/model/model.h"

// Evaluates each `where` on every site. Must come before initial_draw.
bool initial_find_regions(Model *model, Error *error);

// Fills the state of every site of the point's box from the streams of `key`. Safe to
// call from several threads. Fails if a random fill runs out of background sites.
bool initial_draw(const Model *model, const Point *point, int replica, uint64_t key,
                  LatticeState state, Error *error);

// The sites that both fills cover, `where` aside. Give one fill twice for its own.
int64_t initial_shared_sites(const Fill *first, const Fill *second, const Box *box);
// Those that whole molecules cover, of `sites`.
int64_t initial_sites_for_fraction(const Model *model, const Fill *fill, double fraction,
                                   int64_t sites);
// The most background sites that the earlier fills can leave for fill `index`.
int64_t initial_room(const Model *model, const Point *point, int index);

#endif
