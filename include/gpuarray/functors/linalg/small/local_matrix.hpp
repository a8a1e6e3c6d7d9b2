#pragma once

#include <cstdint>

#include <gpuarray/functors/linalg/numbers.hpp>

// A task in this folder gives one small matrix to a team, which keeps it in fast memory. It states:
//   cell, cells()   the type and the number of the values that it keeps there
//   lines()         how many columns, or pairs of them, it can work on at once
// All threads of a team run the same code on the same values. They write only inside these calls,
// whose parts must not depend on each other:
//   for_each        shares a range among the threads
//   for_each_line   shares it among groups of them. Inside it, `along_line` shares one in the group
//   reduce_lines    merges `term(line, i)` over a range, and calls `finish(line, total)` once
// `reduce` gives every thread the same total. A merge must be commutative.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// Column-major. An odd pitch puts the elements of a row in different banks of shared memory.
template <class T>
class local_matrix {
 public:
  GPUARRAY_DEVICE local_matrix(T* cells, int rows) : cells_(cells), pitch_(rows | 1) {}

  GPUARRAY_DEVICE T& operator()(int i, int j) const { return cells_[j * pitch_ + i]; }

  /// The first cell after so many columns.
  [[nodiscard]] GPUARRAY_DEVICE T* after(int cols) const { return &(*this)(0, cols); }

 private:
  T* cells_;
  int pitch_;
};

constexpr int cells_for(std::int64_t rows, std::int64_t cols) { return small((rows | 1) * cols); }

template <class T>
GPUARRAY_DEVICE void exchange(T& a, T& b) {
  const T old = a;
  a = b;
  b = old;
}

/// Calls `body(i, j)` for each entry of one matrix of `model`, so that the team's accesses
/// coalesce.
template <class Team, class T, class Body>
GPUARRAY_DEVICE void share_entries(const Team& team, const matrices<T>& model, const Body& body) {
  const bool runs_down = model.runs_down();
  const int length = small(runs_down ? model.rows : model.cols);
  const int lines = small(runs_down ? model.cols : model.rows);
  const int bands = team.size() > length ? team.size() / length : 1;
  const int depth = (lines + bands - 1) / bands;
  team.for_each(0, length * bands, [&](int share) {
    const int along = share % length;
    const int first = share / length * depth;
    const int end = first + depth < lines ? first + depth : lines;
    for (int line = first; line < end; ++line) {
      body(runs_down ? along : line, runs_down ? line : along);
    }
  });
}

template <class Team, class T>
GPUARRAY_DEVICE void load(const Team& team, const local_matrix<T>& to, const matrices<T>& from,
                          std::int64_t k) {
  share_entries(team, from, [&](int i, int j) { to(i, j) = from(k, i, j); });
}

template <class Team, class T>
GPUARRAY_DEVICE void save(const Team& team, const matrices<T>& to, std::int64_t k,
                          const local_matrix<T>& from) {
  share_entries(team, to, [&](int i, int j) { to(k, i, j) = from(i, j); });
}

struct adding {
  template <class A, class B>
  GPUARRAY_DEVICE auto operator()(A a, B b) const {
    return a + b;
  }
};

struct keeping_larger {
  template <class A, class B>
  GPUARRAY_DEVICE auto operator()(A a, B b) const {
    return larger(a, b);
  }
};

template <class Real>
struct candidate {
  Real key;
  int index;
};

/// The first index with the largest `key(index)`, of which none is NaN.
template <class Team, class Key>
GPUARRAY_DEVICE int first_largest(const Team& team, int begin, int end, const Key& key) {
  using real = decltype(key(0));
  using entry = candidate<real>;
  const auto entry_at = [&](int i) { return entry{key(i), i}; };
  const auto better = [](entry a, entry b) {
    return b.key > a.key || (b.key == a.key && b.index < a.index) ? b : a;
  };
  return team.reduce(begin, end, entry{-highest<real>, begin}, entry_at, better).index;
}

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
