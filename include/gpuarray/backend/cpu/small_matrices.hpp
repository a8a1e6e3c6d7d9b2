#pragma once

#include <cstdint>
#include <vector>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>

// Runs the tasks of `functors/linalg/small/`, with one thread for a team.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// LAPACK soon catches up on one matrix, but only these tasks share a stack among threads.
template <class Task>
bool suits_teams(const Task& /*task*/, std::int64_t count, std::int64_t side) {
  constexpr std::int64_t side_alone = 8;
  constexpr std::int64_t side_in_stack = 20;
  constexpr std::int64_t least_stack = 8;
  return side <= (count < least_stack ? side_alone : side_in_stack);
}

struct lone_thread {
  [[nodiscard]] static int size() { return 1; }

  template <class Body>
  GPUARRAY_DEVICE void for_each(int begin, int end, const Body& body) const {
    for (int i = begin; i < end; ++i) body(i);
  }

  template <class Body>
  GPUARRAY_DEVICE void for_each_line(int begin, int end, const Body& body) const {
    for_each(begin, end, body);
  }

  template <class Body>
  GPUARRAY_DEVICE void along_line(int begin, int end, const Body& body) const {
    for_each(begin, end, body);
  }

  template <class State, class Term, class Merge>
  GPUARRAY_DEVICE State reduce(int begin, int end, State state, const Term& term,
                               const Merge& merge) const {
    for (int i = begin; i < end; ++i) state = merge(state, term(i));
    return state;
  }

  template <class State, class Term, class Merge, class Finish>
  GPUARRAY_DEVICE void reduce_lines(int first_line, int end_line, int begin, int end, State start,
                                    const Term& term, const Merge& merge,
                                    const Finish& finish) const {
    for (int line = first_line; line < end_line; ++line) {
      finish(line, reduce(begin, end, start, [&](int i) { return term(line, i); }, merge));
    }
  }
};

/// Calls `task(team, i, cells)` for each i below a positive `count`, in any order.
template <class Task>
void run_teams(const queue& on, std::int64_t count, const Task& task) {
  submit(on, [=] {
    parallel_for(count, count * task.cells(), [&](std::int64_t begin, std::int64_t end) {
      std::vector<typename Task::cell> cells(task.cells());
      for (std::int64_t index = begin; index < end; ++index) {
        task(lone_thread{}, index, cells.data());
      }
    });
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
