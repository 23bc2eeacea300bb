// What this process may use of the machine.
#ifndef KMC_APP_MACHINE_H
#define KMC_APP_MACHINE_H

typedef struct {
    double bytes;
    const char *source; // what sets it, in words that the amount follows: "this machine has"
} MemoryLimit;

// The tightest of physical memory, the resource limits and the control group. Other ranks on
// the machine need `others_bytes` of the first and the last.
MemoryLimit machine_memory(double others_bytes);
// The most memory that this program has held so far; 0 if the system does not tell.
double machine_peak_bytes(void);
// Follows OMP_NUM_THREADS, or else the CPU affinity and the control group's quota. Ranks on one
// machine share these.
int machine_threads(void);

typedef struct {
    char text[32];
} ByteText;

// Such as "1.5 GB".
ByteText format_bytes(double bytes);

#endif
