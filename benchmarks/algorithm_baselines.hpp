#pragma once

#include <cstdint>

// Bare CUB on the default stream with scratch memory that is already there, or the standard
// library.
namespace baseline {

void sort(float* out, const float* a, int n);
void cumsum(float* out, const float* a, int n);

/// Counts the mask and brings the count to the host, as sizing a result would need, then selects.
int extract(float* out, const bool* mask, const float* a, int n);

/// Of values in [0, 1).
void histogram(unsigned* counts, int bins, const float* a, int n);

/// The scratch memory that the last of these needed on the GPU.
std::int64_t last_scratch_bytes();

}  // namespace baseline
