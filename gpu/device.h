// Checked calls to the CUDA runtime, and the GPU memory that an engine owns.
#ifndef KMC_GPU_DEVICE_H
#define KMC_GPU_DEVICE_H

#include <cuda_runtime_api.h>

#include "physics/base/arena.h"

// `doing` completes "the GPU failed while ...".
bool cuda_ok(cudaError_t status, const char *doing, Error *error);

bool card_attribute(enum cudaDeviceAttr attribute, int *value, Error *error);

typedef struct {
    Arena arena;
    void **blocks;
    int count;
} DeviceMemory;

// A copy of `source`, or zeros if that is NULL.
bool device_allocate(DeviceMemory *memory, void **block, const void *source, size_t bytes,
                     Error *error);
void device_memory_free(DeviceMemory *memory);

bool device_clear(char *block, size_t bytes, Error *error);
// In either direction.
bool device_copy(void *to, const void *from, size_t bytes, Error *error);

typedef struct {
    char *start;
    size_t pitch; // bytes from one row to the next
} Rows;

bool device_copy_rows(Rows to, Rows from, size_t row_bytes, size_t row_count, Error *error);

#endif
