// Real time, in seconds since the program started.
#ifndef KMC_APP_WALL_CLOCK_H
#define KMC_APP_WALL_CLOCK_H

void wall_clock_start(void);
double wall_clock(void);

#endif
