#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/functors/linalg/small/local_matrix.hpp>

// QR of small matrices, with LAPACK's signs. Reflection c is I - tau[c] v vᴴ, where v is 1 on the
// diagonal and goes on with what lies below it in column c.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// Applies reflection `c` to the later columns, up to `cols`, with a cell of `shares` for each.
template <class Team, class T>
GPUARRAY_DEVICE void reflect(const Team& team, const local_matrix<T>& w, int rows, int cols, int c,
                             T tau, T* shares) {
  team.reduce_lines(
      c + 1, cols, c + 1, rows, from_parts<T>(0),
      [&](int j, int i) { return conjugate(w(i, c)) * w(i, j); }, adding{},
      [&](int j, T below) {
        shares[j] = (w(c, j) + below) * tau;
        w(c, j) = w(c, j) - shares[j];
      });
  team.for_each_line(c + 1, cols, [&](int j) {
    const T share = shares[j];
    team.along_line(c + 1, rows, [&](int i) { w(i, j) = w(i, j) - share * w(i, c); });
  });
}

/// Leaves R, whose diagonal is real, above the reflections.
template <class Team, class T>
GPUARRAY_DEVICE void triangulate(const Team& team, const local_matrix<T>& w, int rows, int cols,
                                 T* tau, T* shares) {
  using real = real_t<T>;
  for (int c = 0; c < rows && c < cols; ++c) {
    const auto part = [&](int i) { return larger_part(w(i, c)); };
    const real scale = scale_for(team.reduce(c, rows, real{0}, part, keeping_larger{}));
    const auto square = [&](int i) { return squared_modulus(times(w(i, c), scale)); };
    const real tail = team.reduce(c + 1, rows, real{0}, square, adding{});
    const T head = times(w(c, c), scale);
    if (tail == 0 && imaginary_part(head) == 0) {
      team.for_each(0, 1, [&](int /*only*/) { tau[c] = from_parts<T>(0); });
      continue;
    }
    const real image = -std::copysign(std::sqrt(squared_modulus(head) + tail), real_part(head));
    const T gap = head - from_parts<T>(image);
    const T weight = over(gap, -image);
    const T inverse = from_parts<T>(1) / gap;
    team.for_each(c, rows, [&](int i) {
      w(i, c) = i == c ? from_parts<T>(image / scale) : times(w(i, c), scale) * inverse;
      if (i == c) tau[c] = weight;
    });
    reflect(team, w, rows, cols, c, conjugate(weight), shares);
  }
}

/// Replaces so many `reflections` by the first `cols` columns of their product.
template <class Team, class T>
GPUARRAY_DEVICE void multiply_reflections(const Team& team, const local_matrix<T>& w, int rows,
                                          int cols, int reflections, const T* tau, T* shares) {
  for (int c = cols - 1; c >= 0; --c) {
    if (c < reflections) reflect(team, w, rows, cols, c, tau[c], shares);
    team.for_each(0, rows, [&](int i) {
      const T unit = from_parts<T>(i == c ? 1 : 0);
      w(i, c) = c >= reflections || i < c ? unit : unit - (i == c ? tau[c] : tau[c] * w(i, c));
    });
  }
}

template <class T>
struct small_qr {
  using cell = T;

  matrices<T> a;
  matrices<T> q;
  matrices<T> r;

  [[nodiscard]] GPUARRAY_FN int lines() const { return small(a.cols < q.cols ? q.cols : a.cols); }
  [[nodiscard]] int cells() const { return 2 * lines() + cells_for(a.rows, lines()); }

  template <class Team>
  GPUARRAY_DEVICE void operator()(const Team& team, std::int64_t k, T* memory) const {
    const int m = small(a.rows);
    const int n = small(a.cols);
    T* const tau = memory;
    T* const shares = tau + lines();
    const local_matrix<T> w(shares + lines(), m);
    load(team, w, a, k);
    triangulate(team, w, m, n, tau, shares);
    share_entries(team, r, [&](int i, int j) { r(k, i, j) = i <= j ? w(i, j) : from_parts<T>(0); });
    multiply_reflections(team, w, m, small(q.cols), m < n ? m : n, tau, shares);
    save(team, q, k, w);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
