#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/functors/linalg/flaws.hpp>
#include <gpuarray/functors/linalg/small/local_matrix.hpp>

// LU and Cholesky factors of small matrices, and solving by them.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// It chooses the pivots that LAPACK does.
template <class T>
struct small_lu {
  using cell = T;

  matrices<T> a;
  matrices<T> factors;
  matrices<std::int32_t> pivots;

  [[nodiscard]] int cells() const { return cells_for(a.rows, a.cols); }
  [[nodiscard]] int lines() const { return small(a.cols); }

  template <class Team>
  GPUARRAY_DEVICE void operator()(const Team& team, std::int64_t k, T* memory) const {
    const int m = small(a.rows);
    const int n = small(a.cols);
    const local_matrix<T> w(memory, m);
    load(team, w, a, k);
    for (int c = 0; c < small(pivots.rows); ++c) {
      const int best = first_largest(team, c, m, [&](int i) { return claim(w(i, c)); });
      team.for_each(0, n, [&](int j) {
        exchange(w(c, j), w(best, j));
        if (j == 0) pivots(k, c) = best;
      });
      // Under a pivot of 0 lie only zeros.
      const T pivot = is_zero(w(c, c)) ? from_parts<T>(1) : w(c, c);
      team.for_each(c + 1, m, [&](int i) { w(i, c) = w(i, c) / pivot; });
      team.for_each_line(c + 1, n, [&](int j) {
        const T top = w(c, j);
        team.along_line(c + 1, m, [&](int i) { w(i, j) = w(i, j) - w(i, c) * top; });
      });
    }
    save(team, factors, k, w);
  }

 private:
  /// How good a pivot `x` is. A NaN is the best, so that it is not lost.
  GPUARRAY_DEVICE static real_t<T> claim(T x) {
    return has_nan(x) ? highest<real_t<T>> : std::fabs(real_part(x)) + std::fabs(imaginary_part(x));
  }
};

template <class T>
struct small_cholesky {
  using cell = T;

  matrices<T> a;
  matrices<T> lower;
  flaw_report report;

  [[nodiscard]] int cells() const { return cells_for(a.rows, a.cols); }
  [[nodiscard]] int lines() const { return small(a.cols); }

  template <class Team>
  GPUARRAY_DEVICE void operator()(const Team& team, std::int64_t k, T* memory) const {
    const int n = small(a.rows);
    const local_matrix<T> w(memory, n);
    load(team, w, a, k);
    // A column is divided by the root of its diagonal only on the way out, which saves barriers.
    for (int c = 0; c < n; ++c) {
      const real_t<T> square = real_part(w(c, c));
      if (!(square > 0)) return report(k, flaw::indefinite);
      team.for_each_line(c + 1, n, [&](int j) {
        const T factor = over(conjugate(w(j, c)), square);
        team.along_line(j, n, [&](int i) { w(i, j) = w(i, j) - w(i, c) * factor; });
      });
    }
    share_entries(team, lower, [&](int i, int j) {
      const real_t<T> root = std::sqrt(real_part(w(j, j)));
      lower(k, i, j) = i > j ? over(w(i, j), root) : from_parts<T>(i == j ? root : 0);
    });
  }
};

/// x = upper⁻¹ lower⁻¹ b, either of which may be absent. With `pivots`, the two are the LU factors
/// in one matrix. A task takes some columns of one `b`.
template <class T>
struct small_substitution {
  using cell = T;
  static constexpr int most_cols = 32;

  matrices<T> lower;
  matrices<T> upper;
  matrices<std::int32_t> pivots;
  matrices<T> b;
  matrices<T> x;
  std::int64_t tasks_for_each;
  flaw_report report;

  [[nodiscard]] int cols() const { return small(min_of<std::int64_t>(x.cols, most_cols)); }
  [[nodiscard]] int cells() const { return cells_for(x.rows, x.rows + cols()); }
  [[nodiscard]] int lines() const { return cols(); }

  template <class Team>
  GPUARRAY_DEVICE void operator()(const Team& team, std::int64_t task, T* memory) const {
    const std::int64_t k = task / tasks_for_each;
    const std::int64_t first = task % tasks_for_each * most_cols;
    const int n = small(x.rows);
    const local_matrix<T> w(memory, n);
    const local_matrix<T> y(w.after(n), n);
    const matrices<T> part = some_columns(b, first);
    const bool is_lu = pivots.first != nullptr;
    load(team, y, part, k);
    if (lower.first != nullptr) {
      load(team, w, lower, k);
      if (is_lu) team.for_each(0, small(part.cols), [&](int j) { swap_rows(y, j, k); });
      substitute(team, w, y, small(part.cols), true, k);
    }
    if (upper.first != nullptr) {
      if (!is_lu) load(team, w, upper, k);
      substitute(team, w, y, small(part.cols), false, k);
    }
    save(team, some_columns(x, first), k, y);
  }

 private:
  GPUARRAY_DEVICE static matrices<T> some_columns(matrices<T> all, std::int64_t first) {
    all.first += first * all.col_step;
    all.cols = all.cols - first < most_cols ? all.cols - first : most_cols;
    return all;
  }

  GPUARRAY_DEVICE void swap_rows(const local_matrix<T>& y, int j, std::int64_t k) const {
    for (int i = 0; i < x.rows; ++i) {
      const int other = pivots(k, i);
      if (other < 0 || other >= x.rows) return report(k, flaw::bad_pivot);
      exchange(y(i, j), y(other, j));
    }
  }

  /// Each step takes one unknown out of the rows that are left. A row is divided by the diagonal
  /// only at the end, since other threads read it in its step.
  template <class Team>
  GPUARRAY_DEVICE void substitute(const Team& team, const local_matrix<T>& w,
                                  const local_matrix<T>& y, int cols, bool is_lower,
                                  std::int64_t k) const {
    const int n = small(x.rows);
    const bool has_unit_diagonal = is_lower && pivots.first != nullptr;
    for (int step = 0; step + 1 < n; ++step) {
      const int c = is_lower ? step : n - 1 - step;
      team.for_each_line(0, cols, [&](int j) {
        const T known = has_unit_diagonal ? y(c, j) : y(c, j) / w(c, c);
        team.along_line(is_lower ? c + 1 : 0, is_lower ? n : c,
                        [&](int i) { y(i, j) = y(i, j) - w(i, c) * known; });
      });
    }
    if (has_unit_diagonal) return;
    team.for_each(0, n, [&](int i) {
      if (is_zero(w(i, i))) report(k, flaw::singular);
      for (int j = 0; j < cols; ++j) y(i, j) = y(i, j) / w(i, i);
    });
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
