// The places of a region, filed by the "day" of their attempts: a small part of a tile's mean wait.
#ifndef KMC_THINNING_CALENDAR_H
#define KMC_THINNING_CALENDAR_H

#include "physics/thinning/places.h"

enum { DAYS = 4096, NO_PLACE = UINT16_MAX };

// The places of a day form a list, through Region.links. Day DAYS takes all that wait for a later
// pass or window.
typedef struct {
    double start, days_a_time, until;
    int32_t today, last_day; // no later one has a place
    uint16_t firsts[DAYS + 1];
} Calendar;

PORTABLE int32_t day_of_time(const Calendar *calendar, double time) {
    double day = (time - calendar->start) * calendar->days_a_time;
    return (int32_t)((time < calendar->until) & (day < DAYS) ? day : DAYS);
}

PORTABLE int32_t day_from_tomorrow(const Calendar *calendar, double time) {
    int32_t day = day_of_time(calendar, time);
    return day > calendar->today ? day : calendar->today + 1;
}

PORTABLE void file_place(Calendar *calendar, const Region *region, int32_t place, int32_t day) {
    region->links[place] = calendar->firsts[day];
    calendar->firsts[day] = (uint16_t)place;
    int32_t used = day & (DAYS - 1);
    calendar->last_day = used > calendar->last_day ? used : calendar->last_day;
}

PORTABLE void open_calendar(Calendar *calendar, const Region *region) {
    const ThinningJob *job = region->job;
    int32_t end = job->first_own + job->own_count;
    double start = region->window->until;
    for (int32_t place = job->first_own; place < end; place++)
        if (!isnan(region->rough_times[place]) && region->times[place].now < start)
            start = region->times[place].now;
    calendar->start = start;
    calendar->until = region->window->until;
    calendar->days_a_time = job->days_a_wait / region->streams->shapes[0].mean_wait;
    calendar->today = calendar->last_day = 0;
    memset(calendar->firsts, 0xff, sizeof calendar->firsts);
    for (int32_t place = job->first_own; place < end; place++)
        if (!isnan(region->rough_times[place]))
            file_place(calendar, region, place, day_of_time(calendar, region->times[place].now));
}

#endif
