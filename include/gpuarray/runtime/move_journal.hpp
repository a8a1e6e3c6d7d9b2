#pragma once

#include <cstdint>

#include <gpuarray/runtime/memory/storage.hpp>

namespace GPUARRAY_NAMESPACE::detail {

inline constexpr const char* new_memory_while_recording =
    "operator=: a graph cannot record giving new memory to an array that existed before; "
    "give the array its shape first";

/// Follows the arrays that are older than a recording through moves. A replay cannot move them
/// again, so in the end each must have its own memory back, or none.
class move_journal {
 public:
  [[gnu::cold]] void note(region& array, bool is_assigned_to) {
    for (entry& known : entries_) {
      if (known.array != &array) continue;
      known.was_assigned_to = known.was_assigned_to || is_assigned_to;
      return;
    }
    entries_.push_back({&array, array, is_assigned_to});
  }

  /// Call it while `array` still has the memory that it is about to drop.
  [[gnu::cold]] void note_assignment(region& array) {
    note(array, true);
    for (entry& each : entries_) {
      each.was_dropped = each.was_dropped || (array.memory && array.memory == each.before.memory);
    }
  }

  [[gnu::cold]] void forget(const region& array) {
    entries_.erase_if([&](const entry& known) { return known.array == &array; });
  }

  /// Each array that has taken memory of this recording gets its own back, with the new values.
  void settle(std::uint64_t recording, void (*copy)(const region&, const region&)) {
    const auto has_moved = [](const entry& each) {
      return each.array->memory && each.array->memory != each.before.memory;
    };
    for (const entry& each : entries_) {
      if (!has_moved(each) || each.array->memory->recording_number == recording) continue;
      throw value_error(
          "graph: a launch cannot repeat a swap or move of arrays that existed before; record two "
          "steps, the second back into the first array, or copy by assigning");
    }
    for (const entry& each : entries_) {
      if (!has_moved(each)) continue;
      if (!each.was_dropped || each.array->shape != each.before.shape) {
        throw value_error(new_memory_while_recording);
      }
      copy(each.before, *each.array);
      *each.array = each.before;
    }
  }

  /// An array whose memory has moved on to a newer array stays empty, so that the two do not share.
  void undo() {
    for (entry& each : entries_) {
      for (const entry& other : entries_) {
        each.was_assigned_to = each.was_assigned_to || other.array->memory == each.before.memory;
      }
    }
    for (const entry& each : entries_) {
      if (each.was_assigned_to) *each.array = each.before;
    }
  }

 private:
  struct entry {
    region* array;
    region before;
    bool was_assigned_to;
    bool was_dropped = false;  // so that no array has the memory of `before` now
  };

  small_vector<entry, 1> entries_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
