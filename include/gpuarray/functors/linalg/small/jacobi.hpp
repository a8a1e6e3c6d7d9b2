#pragma once

#include <cmath>
#include <cstdint>

#include <gpuarray/functors/linalg/flaws.hpp>
#include <gpuarray/functors/linalg/small/householder.hpp>

// Eigenvalues and singular values of small matrices, by Jacobi's rotations. A round turns many
// pairs of columns at once. The product of the rotations lies under the matrix, so one loop turns
// both.
namespace GPUARRAY_NAMESPACE::detail::solvers {

/// In Rutishauser's form, which adds a small correction and so keeps vectors of unit length.
template <class T>
struct rotation {
  T sine;
  T half_tangent;

  GPUARRAY_DEVICE void apply(T& x, T& y) const {
    const T old_x = x;
    const T old_y = y;
    x = old_x - conjugate(sine) * (old_y + half_tangent * old_x);
    y = old_y + sine * (old_x - conjugate(half_tangent) * old_y);
  }
};

struct column_pair {
  int p;
  int q;  ///< the greater
};

/// A tournament: in each round every column meets another, and after all rounds it has met them
/// all. Of an odd number of columns one rests, and pair 0 is left out.
struct pairing {
  int cols;
  int played;  ///< rounds so far

  [[nodiscard]] GPUARRAY_DEVICE int first() const { return cols % 2; }
  [[nodiscard]] GPUARRAY_DEVICE int pairs() const { return (cols + 1) / 2; }
  [[nodiscard]] GPUARRAY_DEVICE int rounds() const { return 2 * pairs() - 1; }

  GPUARRAY_DEVICE column_pair operator[](int pair) const {
    const int ahead = played + pair - (played + pair >= rounds() ? rounds() : 0);
    const int behind = pair == 0 ? rounds() : played - pair + (played < pair ? rounds() : 0);
    return ahead < behind ? column_pair{ahead, behind} : column_pair{behind, ahead};
  }
};

/// What one thread works out for a pair of columns, and others apply.
template <class T>
struct pair_note {
  rotation<T> turn;  ///< its sine is 0 if the pair stays as it is
  real_t<T> diagonal[2];
  bool has_turned;  ///< in this sweep

  /// Chooses the turn for the Hermitian 2 × 2 matrix of `diagonal` and `corner`, and updates that
  /// diagonal.
  GPUARRAY_DEVICE void clear(T corner, bool is_needed) {
    using real = real_t<T>;
    turn.sine = from_parts<T>(0);
    if (!is_needed) return;
    const real size = modulus(corner);
    const real half_gap = (diagonal[1] - diagonal[0]) / 2;
    const real tangent = size / (half_gap + std::copysign(std::hypot(half_gap, size), half_gap));
    const real cosine = 1 / std::sqrt(1 + tangent * tangent);
    const T sine = times(over(corner, size), tangent * cosine);
    diagonal[0] -= tangent * size;
    diagonal[1] += tangent * size;
    turn = {sine, over(sine, 1 + cosine)};
    has_turned = true;
  }
};

template <class T>
inline constexpr int note_cells = sizeof(pair_note<T>) / sizeof(T);

/// Plays rounds until a whole sweep turns no pair. `choose(games)` notes each pair's rotation,
/// which is then applied down to `height`, and `finish(games)` ends the round.
template <class Team, class T, class Choose, class Finish>
GPUARRAY_DEVICE bool converge(const Team& team, const local_matrix<T>& w, int height, int cols,
                              pair_note<T>* notes, const Choose& choose, const Finish& finish) {
  constexpr int most_sweeps = 60;  // about ten are usual
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    pairing games{cols, 0};
    team.for_each(0, games.pairs(), [&](int pair) { notes[pair].has_turned = false; });
    for (; games.played < games.rounds(); ++games.played) {
      choose(games);
      team.for_each_line(games.first(), games.pairs(), [&](int pair) {
        const rotation<T> turn = notes[pair].turn;
        const column_pair at = games[pair];
        if (is_zero(turn.sine)) return;
        team.along_line(0, height, [&](int i) { turn.apply(w(i, at.p), w(i, at.q)); });
      });
      finish(games);
    }
    bool is_still = true;
    for (int pair = 0; pair < games.pairs(); ++pair) is_still = is_still && !notes[pair].has_turned;
    if (is_still) return true;
  }
  return false;
}

/// Puts the largest part of each column, or NaN, in `largest`.
template <class Team, class T>
GPUARRAY_DEVICE void find_largest(const Team& team, const local_matrix<T>& w, int rows, int cols,
                                  T* largest) {
  team.reduce_lines(
      0, cols, 0, rows, real_t<T>{0}, [&](int j, int i) { return larger_part(w(i, j)); },
      keeping_larger{}, [&](int j, real_t<T> part) { largest[j] = from_parts<T>(part); });
}

/// Scales the matrix in the first `rows` to about 1, and puts an identity under it, down to
/// `height`. It gives the scale, or 0 if the matrix is not finite. It writes `cols` `spare` cells.
template <class Team, class T>
GPUARRAY_DEVICE real_t<T> prepare(const Team& team, const local_matrix<T>& w, int rows, int height,
                                  int cols, T* spare) {
  find_largest(team, w, rows, cols, spare);
  real_t<T> largest = 0;
  for (int j = 0; j < cols; ++j) largest = larger(largest, real_part(spare[j]));
  if (!is_finite(largest)) return 0;
  const real_t<T> scale = scale_for(largest);
  team.for_each_line(0, cols, [&](int j) {
    team.along_line(0, height, [&](int i) {
      w(i, j) = i < rows ? times(w(i, j), scale) : from_parts<T>(i - rows == j ? 1 : 0);
    });
  });
  return scale;
}

/// Sorts the real `keys` so that they rise, and the columns with them.
template <class Team, class T>
GPUARRAY_DEVICE void sort_columns(const Team& team, const local_matrix<T>& w, int height, int cols,
                                  T* keys) {
  for (int c = 0; c + 1 < cols; ++c) {
    const int least = first_largest(team, c, cols, [&](int j) { return -real_part(keys[j]); });
    team.for_each(0, height, [&](int i) {
      exchange(w(i, c), w(i, least));
      if (i == 0) exchange(keys[c], keys[least]);
    });
  }
}

/// It reads the lower triangle of `a`, and takes its conjugate if `conjugates`.
template <class T>
struct small_eigh {
  using cell = T;
  using real = real_t<T>;

  matrices<T> a;
  bool conjugates;
  matrices<real> values;
  matrices<T> vectors;
  flaw_report report;

  [[nodiscard]] GPUARRAY_FN int height() const {
    return small(vectors.first != nullptr ? 2 * a.rows : a.rows);
  }
  [[nodiscard]] int lines() const { return small(a.rows + 1) / 2; }
  [[nodiscard]] int cells() const {
    return cells_for(height(), a.rows) + small(a.rows) + note_cells<T> * lines();
  }

  template <class Team>
  GPUARRAY_DEVICE void operator()(const Team& team, std::int64_t k, T* memory) const {
    const int n = small(a.rows);
    const local_matrix<T> w(memory, height());
    T* const spare = w.after(n);
    auto* const notes = reinterpret_cast<pair_note<T>*>(spare + n);
    share_entries(team, a, [&](int i, int j) {
      if (i < j) return;
      const T value = conjugates ? conjugate(a(k, i, j)) : a(k, i, j);
      w(j, i) = conjugate(value);
      w(i, j) = i == j ? from_parts<T>(real_part(value)) : value;
    });
    const real scale = prepare(team, w, n, height(), n, spare);
    if (scale == 0) return report(k, flaw::not_finite);

    const auto choose = [&](const pairing& games) {
      team.for_each(games.first(), games.pairs(),
                    [&](int pair) { choose_turn(w, games[pair], notes[pair]); });
    };
    const auto finish = [&](const pairing& games) {
      team.for_each_line(games.first(), games.pairs(),
                         [&](int pair) { turn_rows(team, w, games[pair], notes[pair]); });
    };
    if (!converge(team, w, height(), n, notes, choose, finish)) return report(k, flaw::unconverged);

    team.for_each(0, n, [&](int j) { spare[j] = w(j, j); });
    sort_columns(team, w, height(), n, spare);
    team.for_each(0, n, [&](int j) { values(k, j) = real_part(spare[j]) / scale; });
    if (vectors.first == nullptr) return;
    share_entries(team, vectors, [&](int i, int j) { vectors(k, i, j) = w(n + i, j); });
  }

 private:
  GPUARRAY_DEVICE static void choose_turn(const local_matrix<T>& w, column_pair at,
                                          pair_note<T>& note) {
    constexpr real epsilon = epsilon_of<T>;
    note.diagonal[0] = real_part(w(at.p, at.p));
    note.diagonal[1] = real_part(w(at.q, at.q));
    // Rounding makes the two triangles differ a little.
    const T corner = times(w(at.p, at.q) + conjugate(w(at.q, at.p)), real{0.5});
    const real mean = std::sqrt(std::fabs(note.diagonal[0] * note.diagonal[1]));
    note.clear(corner, larger_part(corner) > epsilon * (mean / 2 + epsilon));
  }

  template <class Team>
  GPUARRAY_DEVICE void turn_rows(const Team& team, const local_matrix<T>& w, column_pair at,
                                 const pair_note<T>& note) const {
    const rotation<T> turn{conjugate(note.turn.sine), conjugate(note.turn.half_tangent)};
    if (is_zero(turn.sine)) return;
    team.along_line(0, small(a.rows), [&](int j) {
      if (j != at.p && j != at.q) return turn.apply(w(at.p, j), w(at.q, j));
      w(j, j) = from_parts<T>(note.diagonal[j == at.p ? 0 : 1]);
      w(at.p + at.q - j, j) = from_parts<T>(0);
    });
  }
};

/// `a` is not wide. Rotations make its columns orthogonal, and their lengths are the singular
/// values. U is the Q of those columns, which is orthonormal even where they vanish.
template <class T>
struct small_svd {
  using cell = T;
  using real = real_t<T>;

  matrices<T> a;
  matrices<T> u;
  matrices<real> s;
  matrices<T> vh;
  flaw_report report;

  [[nodiscard]] GPUARRAY_FN int height() const { return small(a.rows + vh.rows); }
  [[nodiscard]] int lines() const { return small(a.cols + 1) / 2; }
  [[nodiscard]] int cells() const {
    const std::int64_t cols = max_of(a.cols, u.cols);
    return small(a.cols + cols) + note_cells<T> * lines() + cells_for(height(), cols);
  }

  template <class Team>
  GPUARRAY_DEVICE void operator()(const Team& team, std::int64_t k, T* memory) const {
    const int m = small(a.rows);
    const int n = small(a.cols);
    const int cols = u.cols < n ? n : small(u.cols);
    T* const spare = memory;
    T* const shares = spare + n;
    const local_matrix<T> w(shares + cols, height());
    auto* const notes = reinterpret_cast<pair_note<T>*>(w.after(cols));
    load(team, w, a, k);
    const real scale = prepare(team, w, m, height(), n, spare);
    if (scale == 0) return report(k, flaw::not_finite);

    const auto choose = [&](const pairing& games) { choose_turns(team, w, games, notes); };
    if (!converge(team, w, height(), n, notes, choose, [](const pairing& /*games*/) {})) {
      return report(k, flaw::unconverged);
    }

    find_largest(team, w, m, n, spare);
    team.for_each(0, n, [&](int j) { shares[j] = from_parts<T>(scale_for(real_part(spare[j]))); });
    team.reduce_lines(
        0, n, 0, m, real{0},
        [&](int j, int i) { return squared_modulus(times(w(i, j), real_part(shares[j]))); },
        adding{},
        [&](int j, real sum) { spare[j] = from_parts<T>(-std::sqrt(sum) / real_part(shares[j])); });
    sort_columns(team, w, height(), n, spare);
    team.for_each(0, n, [&](int j) { s(k, j) = -real_part(spare[j]) / scale; });
    if (u.first == nullptr) return;

    triangulate(team, w, m, n, spare, shares);
    share_entries(team, vh, [&](int i, int j) {
      vh(k, i, j) = times(conjugate(w(m + j, i)), real_part(w(i, i)) < 0 ? real{-1} : real{1});
    });
    multiply_reflections(team, w, m, small(u.cols), n, spare, shares);
    save(team, u, k, w);
  }

 private:
  /// The squared lengths of two columns, and their dot product.
  struct inner_products {
    real first;
    real second;
    T mixed;

    GPUARRAY_DEVICE inner_products operator+(const inner_products& other) const {
      return {first + other.first, second + other.second, mixed + other.mixed};
    }
  };

  template <class Team>
  GPUARRAY_DEVICE void choose_turns(const Team& team, const local_matrix<T>& w,
                                    const pairing& games, pair_note<T>* notes) const {
    // What is left of a dependent column is rounding error, which would shrink for ever.
    constexpr real vanished = epsilon_of<T> * epsilon_of<T> * epsilon_of<T> * epsilon_of<T>;
    const real tolerance = std::sqrt(static_cast<real>(a.rows)) * epsilon_of<T>;
    const auto term = [&](int pair, int i) {
      const T x = w(i, games[pair].p);
      const T y = w(i, games[pair].q);
      return inner_products{squared_modulus(x), squared_modulus(y), conjugate(x) * y};
    };
    const auto choose = [&](int pair, const inner_products& sums) {
      const real negligible = tolerance * std::sqrt(sums.first) * std::sqrt(sums.second);
      notes[pair].diagonal[0] = sums.first;
      notes[pair].diagonal[1] = sums.second;
      notes[pair].clear(sums.mixed, sums.first >= vanished && sums.second >= vanished &&
                                        larger_part(sums.mixed) > negligible);
    };
    team.reduce_lines(games.first(), games.pairs(), 0, small(a.rows), inner_products{}, term,
                      adding{}, choose);
  }
};

}  // namespace GPUARRAY_NAMESPACE::detail::solvers
