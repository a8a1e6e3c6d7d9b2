#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <gpuarray/plan/fft_problem.hpp>
#include <gpuarray/shape/layout.hpp>
#include <gpuarray/support/small_vector.hpp>

// Describes up to three axes of a transform as calls of an FFT library.
namespace GPUARRAY_NAMESPACE::detail {
namespace tuning {

/// Not tuned. This many calls cost less than the two copies that would make them one.
inline constexpr std::int64_t fft_few_calls = 4;
/// Not tuned. More calls beat those copies too, if each outlasts its launch and has cache lines to
/// itself.
inline constexpr std::int64_t fft_ample_call_elements = 1 << 18;
inline constexpr std::int64_t fft_least_call_gap = 16;

}  // namespace tuning

/// An axis that a step does not transform, or several that lie as one.
struct fft_loop {
  std::int64_t extent;
  std::int64_t in_stride;
  std::int64_t out_stride;
};

using fft_loops = small_vector<fft_loop, max_rank>;

/// A problem has one batch, so it is run again at each position of the other loops.
struct fft_step {
  fft_problem problem;
  fft_loops repeats;

  [[nodiscard]] std::int64_t calls() const {
    std::int64_t count = 1;
    for (const fft_loop& loop : repeats) count *= loop.extent;
    return count;
  }

  /// Whether it beats rearranging the elements.
  [[nodiscard]] bool is_efficient() const {
    if (calls() <= tuning::fft_few_calls) return true;
    for (const fft_loop& loop : repeats) {
      if (loop.out_stride < tuning::fft_least_call_gap) return false;
      if (loop.in_stride != 0 && magnitude(loop.in_stride) < tuning::fft_least_call_gap) {
        return false;
      }
    }
    std::int64_t elements = problem.batch;
    for (int axis = 0; axis < problem.rank; ++axis) elements *= problem.lengths[axis];
    return elements >= tuning::fft_ample_call_elements;
  }
};

/// The strides of `to` are positive, and those of `from` may be anything.
class fft_step_planner {
 public:
  fft_step_planner(fft_kind kind, bool is_double, const layout& from, const layout& to)
      : kind_(kind), is_double_(is_double), from_(from), to_(to) {}

  /// A step along `innermost`, and the axes of `left` that can join it. They all leave `left`.
  std::optional<fft_step> plan(int innermost, axis_set& left) {
    if (from_.strides[innermost] <= 0) return std::nullopt;
    take(innermost, left);
    for (const std::int64_t axis : axes_by_stride(to_.strides)) {
      const bool joins = left.contains(static_cast<int>(axis)) &&
                         taken_.size() < fft_problem::most_axes && encloses(from_, axis) &&
                         encloses(to_, axis) && keeps_pairs(from_.strides[axis], to_.strides[axis]);
      if (joins) take(static_cast<int>(axis), left);
    }
    const fft_loops loops = other_axes();
    std::optional<fft_step> best = with_batch(loops, nullptr);
    for (const fft_loop& batch : loops) {
      std::optional<fft_step> next = with_batch(loops, &batch);
      if (next && (!best || is_better(*next, *best))) best = std::move(next);
    }
    return best;
  }

 private:
  static bool is_better(const fft_step& a, const fft_step& b) {
    return a.is_efficient() != b.is_efficient() ? a.is_efficient() : a.calls() < b.calls();
  }

  void take(int axis, axis_set& left) {
    taken_.push_back(axis);
    transformed_.insert(axis);
    left.bits &= ~transformed_.bits;
  }

  /// Whether a step along `axis` is a whole number of steps along the last one taken, and passes
  /// its end.
  [[nodiscard]] bool encloses(const layout& side, std::int64_t axis) const {
    const std::int64_t inner = side.strides[taken_[-1]];
    return side.strides[axis] % inner == 0 && side.strides[axis] / inner >= side.shape[taken_[-1]];
  }

  [[nodiscard]] const layout& signal() const { return kind_ == fft_kind::to_real ? to_ : from_; }

  /// Whether these strides lead real elements from one complex alignment to the next.
  [[nodiscard]] bool keeps_alignment(std::int64_t in_stride, std::int64_t out_stride) const {
    if (kind_ == fft_kind::from_real) return in_stride % 2 == 0;
    return kind_ != fft_kind::to_real || out_stride % 2 == 0;
  }

  /// A library may take the neighbours in a real line of even length for one complex number.
  [[nodiscard]] bool keeps_pairs(std::int64_t in_stride, std::int64_t out_stride) const {
    const bool has_pairs = signal().strides[taken_[0]] == 1 && signal().shape[taken_[0]] % 2 == 0;
    return !has_pairs || keeps_alignment(in_stride, out_stride);
  }

  [[nodiscard]] fft_loops other_axes() const {
    fft_loops loops;
    for (const std::int64_t axis : axes_by_stride(to_.strides)) {
      if (transformed_.contains(static_cast<int>(axis)) || to_.shape[axis] == 1) continue;
      const fft_loop next{to_.shape[axis], from_.strides[axis], to_.strides[axis]};
      if (!loops.empty() && next.in_stride == loops.back().in_stride * loops.back().extent &&
          next.out_stride == loops.back().out_stride * loops.back().extent) {
        loops.back().extent *= next.extent;
      } else {
        loops.push_back(next);
      }
    }
    return loops;
  }

  /// `distance` assumes that the transforms follow one another. `with_batch` may change it.
  [[nodiscard]] fft_problem::side describe(const layout& side) const {
    const int rank = taken_.size();
    const std::int64_t outermost = taken_[-1];
    fft_problem::side described{{side.shape[outermost]},
                                side.strides[taken_[0]],
                                side.shape[outermost] * side.strides[outermost]};
    for (int k = 0; k + 1 < rank; ++k) {
      described.embed[rank - 1 - k] = side.strides[taken_[k + 1]] / side.strides[taken_[k]];
    }
    return described;
  }

  /// `batch` is one of `loops`, or null.
  [[nodiscard]] std::optional<fft_step> with_batch(const fft_loops& loops,
                                                   const fft_loop* batch) const {
    const int rank = taken_.size();
    fft_step step{{kind_, is_double_, rank, {}, 1, describe(from_), describe(to_)}, {}};
    for (int k = 0; k < rank; ++k) step.problem.lengths[rank - 1 - k] = signal().shape[taken_[k]];
    for (const fft_loop& loop : loops) {
      if (&loop == batch) {
        if (loop.in_stride <= 0 || !keeps_pairs(loop.in_stride, loop.out_stride)) return {};
        step.problem.batch = loop.extent;
        step.problem.in.distance = loop.in_stride;
        step.problem.out.distance = loop.out_stride;
      } else {
        if (!keeps_alignment(loop.in_stride, loop.out_stride)) return {};
        step.repeats.push_back(loop);
      }
    }
    return step;
  }

  fft_kind kind_;
  bool is_double_;
  const layout& from_;
  const layout& to_;
  dims taken_;  // the innermost first
  axis_set transformed_;
};

}  // namespace GPUARRAY_NAMESPACE::detail
