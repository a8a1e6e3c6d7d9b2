// The reference for calls that work along one axis: the standard library, a line at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/arena.hpp"

namespace support {

using line = std::vector<double>;

// Replaces each line along `axis` by change(line), which keeps its length.
template <class Change>
naive_array along_lines(naive_array a, int64_t axis, Change change) {
  const int64_t length = a.shape[static_cast<std::size_t>(axis)];
  const int64_t inner = product({a.shape.begin() + axis + 1, a.shape.end()});
  line values(static_cast<std::size_t>(length));
  for (int64_t number = 0; number * length < std::ssize(a.values); ++number) {
    double* const first = a.values.data() + (number / inner * length * inner) + (number % inner);
    for (int64_t i = 0; i < length; ++i) values[i] = first[i * inner];
    change(values);
    for (int64_t i = 0; i < length; ++i) first[i * inner] = values[i];
  }
  return a;
}

template <class Operand>
verdict matches(const Operand& operand, const naive_array& expected, tolerance allowed = {}) {
  const auto listed = [&](int64_t i) { return expected.values[i]; };
  return follows(operand, to_dims(expected.shape), listed, allowed);
}

// A drawn view of integers from [low, high], with at least one axis, and one of its axes.
template <class T>
struct drawn_lines {
  ga::device_view<T> view;
  naive_array values;
  int64_t axis;

  drawn_lines(trial& t, int64_t low, int64_t high) {
    arena<T> memory(t);
    const placement where = memory.place(t.shape().empty() ? integers{1} : t.shape());
    memory.fill(low, high);
    view.rebind(memory.view(where));
    values = memory.read(where);
    axis = (t.is_landmark() ? t.sweep() : t.between(0, 7)) % view.ndim();
    t.note("axis ", axis);
  }
};

}  // namespace support
