#pragma once

#include <gpuarray/support/config.hpp>

// The constants of attention. They are reasoned, not swept.
namespace GPUARRAY_NAMESPACE::detail::tuning {

/// A block takes one query, or a few that share their keys.
inline constexpr int attention_one_query_threads = 512;
inline constexpr int attention_few_query_threads = 128;
/// Of one element of each of those few, and of each key that a team loads at once.
inline constexpr int attention_query_bytes = 16;
inline constexpr int attention_key_bytes = 8;
/// Blocks share a query's keys until the GPU has this many threads, but each thread must have
/// enough to load to pay for the launch that merges their shares.
inline constexpr int attention_enough_threads = 1 << 17;
inline constexpr int attention_least_thread_bytes = 512;
/// Where the keys and values of a head, and of all heads, have no more bytes than these, a cluster
/// of smaller blocks shares them, and merges the shares itself.
inline constexpr int attention_cluster_bytes = 512 << 10;
inline constexpr int attention_prefetched_bytes = 8 << 20;
inline constexpr int attention_cluster_threads = 256;
inline constexpr int attention_cluster_enough_threads = 1 << 16;
inline constexpr int attention_cluster_thread_bytes = 128;

/// On tensor cores a warp takes 16 queries. Two tiles of keys and two of values fit 48 KB.
inline constexpr int attention_tile_warps = 8;
inline constexpr int attention_tile_elements = 4096;
/// Tiles need this many queries. Over long rows they also need enough blocks, or a whole one.
inline constexpr int attention_tile_least_queries = 9;
inline constexpr int attention_tile_least_blocks = 64;
inline constexpr int attention_tile_long_keys = 1024;

}  // namespace GPUARRAY_NAMESPACE::detail::tuning
