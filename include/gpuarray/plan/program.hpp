#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <gpuarray/plan/program_inputs.hpp>
#include <gpuarray/support/small_vector.hpp>

// A program is a formula whose parts are wired together at run time. It serves where types cannot
// tell how many parts there are. A back end runs it as tasks that pass values through slots.
namespace GPUARRAY_NAMESPACE::detail {

/// The kinds of kernel that run formulas. For each, a back end says in `most_rank<Job, Let>` up to
/// which rank it would rather run a `let` than a program. That is -1 for never.
enum class job : std::uint8_t { elementwise, reduction, rows };

struct program_part {
  int kind;  ///< which of the program's `Kinds` it is
  std::shared_ptr<const void> body;
  bool reduces;
  bool per_row;
  small_vector<int> sources;  ///< earlier parts, or the complements of inputs' numbers
};

struct program_parts {
  small_vector<program_part> parts;  ///< the last gives the result
  small_vector<input_format> inputs;
};

/// `Kinds` are the types of the parts' bodies. The last part alone has the last of them.
template <class... Kinds>
struct program : program_parts {
  using result = typename type_at<sizeof...(Kinds) - 1, Kinds...>::result;
};

/// A load of one input, or a part with the slots of its sources.
struct task {
  int value;  ///< a part, or the complement of an input's number
  int slot;   ///< the first slots hold one value for each row, and the others one for each element
  small_vector<int> sources;
};

/// What stays in its slot from one pass along the rows to the next.
enum class keeping : std::uint8_t { nothing, parts, everything };

/// The tasks of a program. Each reduction ends a pass along the rows, and so does the last task.
class schedule {
 public:
  /// Up to `batch` loads follow each other, so that they wait for memory together.
  schedule(const program_parts& of, keeping keeps, std::size_t batch)
      : parts_(of.parts), slots_of_(of.parts.size() + of.inputs.size(), absent) {
    const int last = static_cast<int>(parts_.size()) - 1;
    for (int part = 0; part <= last; ++part) {
      if (part < last && !parts_[part].reduces) continue;
      const std::size_t first = tasks.size();
      add(part);
      gather_loads(first, batch);
      forget(keeps);
    }
    reuse_slots();
  }

  small_vector<task> tasks;
  int row_slots = 0;
  int slots = 0;

 private:
  static constexpr int absent = -1;

  [[nodiscard]] bool is_per_row(int value) const { return value >= 0 && parts_[value].per_row; }

  int& slot_of(int value) { return slots_of_[value >= 0 ? value : parts_.size() + ~value]; }

  /// Gives each value a slot of its own, for now.
  int add(int value) {
    if (slot_of(value) != absent) return slot_of(value);
    small_vector<int> sources;
    if (value >= 0) {
      for (const int source : parts_[value].sources) sources.push_back(add(source));
    }
    tasks.push_back({value, static_cast<int>(tasks.size()), sources});
    return slot_of(value) = tasks.back().slot;
  }

  void gather_loads(std::size_t first, std::size_t batch) {
    std::size_t place = first;
    for (std::size_t at = first, loads = 0; at < tasks.size(); ++at) {
      if (tasks[at].value >= 0) continue;
      if (loads++ % batch == 0) place = at;
      for (std::size_t moved = at; moved > place; --moved)
        std::swap(tasks[moved], tasks[moved - 1]);
      ++place;
    }
  }

  void forget(keeping keeps) {
    for (const task& each : tasks) {
      const keeping needed = each.value < 0 ? keeping::everything : keeping::parts;
      if (keeps < needed && !is_per_row(each.value)) slot_of(each.value) = absent;
    }
  }

  /// A task never writes where it reads, since its result may be wider than its sources.
  void reuse_slots() {
    small_vector<int> readers(tasks.size());
    for (const task& each : tasks) {
      for (const int source : each.sources) ++readers[source];
      slots += is_per_row(each.value) ? 1 : 0;
    }
    small_vector<int> given(tasks.size());
    small_vector<int> vacant;
    for (task& each : tasks) {
      if (is_per_row(each.value)) {
        given[each.slot] = row_slots++;
      } else if (vacant.empty()) {
        given[each.slot] = slots++;
      } else {
        given[each.slot] = vacant.back();
        vacant.pop_back();
      }
      each.slot = given[each.slot];
      for (int& source : each.sources) {
        if (--readers[source] == 0 && given[source] >= row_slots) vacant.push_back(given[source]);
        source = given[source];
      }
    }
  }

  const small_vector<program_part>& parts_;
  small_vector<int> slots_of_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
