// The state in which a replica starts.
#ifndef KMC_MODEL_INITIAL_H
#define KMC_MODEL_INITIAL_H

#include "physics/model/model.h"
#include "physics/model/payload_draw.h"

// Evaluates each `where` on every site. Must come before initial_draw.
bool initial_find_regions(Model *model, Error *error);

// Fills the state of every site of the point's box from the streams of `key`. Safe to
// call from several threads. Fails if a random fill runs out of background sites.
bool initial_draw(const Model *model, const Point *point, int replica, uint64_t key,
                  LatticeState state, Error *error);

// initial_payload.c: how the payloads start, unless an expression gives them.
PayloadDraw initial_payload_rule(const Model *model, const Point *point, uint64_t key);
// Whether only initial_draw can make the state: see scan/scanner.h for the other way.
bool initial_needs_order(const Model *model);
bool initial_fail_for_room(const Fill *fill, int64_t wanted, int64_t available, Error *error);

// The sites that both fills cover, `where` aside. Give one fill twice for its own.
int64_t initial_shared_sites(const Fill *first, const Fill *second, const Box *box);
// Those that whole molecules cover, of `sites`.
int64_t initial_sites_for_fraction(const Model *model, const Fill *fill, double fraction,
                                   int64_t sites);
// The most background sites that the earlier fills can leave for fill `index`.
int64_t initial_room(const Model *model, const Point *point, int index);

#endif
