#pragma once

#include <cstdint>

#include <gpuarray/runtime/memory/storage.hpp>

namespace GPUARRAY_NAMESPACE {

enum class reduce_op : std::uint8_t { sum, min, max };

/// As the other rank in `send_receive`, it leaves that half out.
inline constexpr int no_rank = -1;

namespace detail {

/// Moves contiguous regions between ranks, in order with other operations.
class transport {
 public:
  transport() = default;
  transport(const transport&) = delete;
  transport& operator=(const transport&) = delete;
  virtual ~transport() = default;

  [[nodiscard]] virtual const char* name() const = 0;

  /// The elements have four or eight bytes, and are signed integers unless `floating`.
  virtual void all_reduce(const region& values, bool floating, reduce_op op) = 0;
  virtual void broadcast(const region& values, int root) = 0;
  virtual void all_gather(const region& all, const region& mine) = 0;
  /// The two regions do not overlap.
  virtual void send_receive(const region& sent, int to, const region& received, int from) = 0;
};

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
