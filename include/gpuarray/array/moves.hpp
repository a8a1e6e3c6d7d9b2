#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <gpuarray/runtime/memory/transfer.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline constexpr const char* new_memory_while_recording =
    "operator=: a graph cannot record giving new memory to an array that existed before; "
    "give the array its shape first";

/// Moves the elements of one array. A graph knows addresses and not arrays, so this needs care.
class mover {
 public:
  [[nodiscard]] bool predates_recording() const noexcept {
    return recording_number() != 0 && recording_number() != born_in_recording_;
  }

  /// Leaves the array with shape (0,).
  GPUARRAY_PREBUILT region give_up(region& own) noexcept {
    if (predates_recording()) this_thread().recorder->moves.note(own, false);
    if (settings().check_stale && own.memory) given_up_ = own.memory;
    return std::exchange(own, {{layout::row_major(0), nullptr, own.itemsize}, nullptr});
  }

  GPUARRAY_PREBUILT void receive(region& own, region given) noexcept {
    if (predates_recording()) {
      recording& recorder = *this_thread().recorder;
      const bool is_new = given.memory && given.memory->recording_number == recorder.number;
      if (is_new && try_copy(own, given)) return;
      recorder.moves.note(own, true);
      if (is_new) recorder.fault = new_memory_while_recording;
    } else if (recording_number() == 0 && own.memory && own.memory->graphs > 0 && given.memory) {
      const bool is_shared =
          own.memory.use_count() > 1 + own.memory->graphs || given.memory.use_count() > 1;
      if (!is_shared && try_copy(own, given)) return;
      ++own.memory->replacements;
    }
    if (const auto former = std::exchange(given_up_, {}).lock(); former && former != given.memory) {
      ++former->swaps;
    }
    own = std::move(given);
  }

  /// The array is about to die.
  void forget(const region& own) const noexcept {
    if (predates_recording()) this_thread().recorder->moves.forget(own);
  }

 private:
  [[gnu::cold]] static bool try_copy(const region& to, const region& from) noexcept {
    bool copied = false;
    ignoring_errors([&] {
      if (to.shape != from.shape || to.memory->device != from.memory->device) return;
      copy_contiguous(to, from);
      copied = true;
    });
    return copied;
  }

  std::uint64_t born_in_recording_ = recording_number();
  std::weak_ptr<storage> given_up_;  // only for GPUARRAY_CHECK_STALE
};

}  // namespace GPUARRAY_NAMESPACE::detail
