#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <gpuarray/plan/fft_step.hpp>

// Decides which library calls serve a transform, and which copies they need.
namespace GPUARRAY_NAMESPACE::detail {

/// `lengths`, with only the frequencies that a real signal needs along `halved`, unless that is -1.
inline dims halved_shape(dims lengths, int halved) {
  if (halved >= 0) lengths[halved] = lengths[halved] / 2 + 1;
  return lengths;
}

/// A transform of some elements along one or more axes, each longer than 1.
struct fft_job {
  fft_kind kind;
  bool is_double;
  dims lengths;  ///< the shape of the signal
  axis_set axes;
  int halved;  ///< one of `axes` if the signal is real, and otherwise -1

  /// cuFFT takes real signals of odd length in pairs, as the two parts of a complex one. A NaN in
  /// one would then spoil the other, and so would the rounding errors of a much larger one.
  [[nodiscard]] bool would_mix_signals() const {
    return halved >= 0 && lengths[halved] % 2 == 1 && select(lengths, ~axes).product() > 1;
  }

  [[nodiscard]] dims input_shape() const {
    return halved_shape(lengths, kind == fft_kind::to_real ? halved : -1);
  }
  [[nodiscard]] dims output_shape() const {
    return halved_shape(lengths, kind == fft_kind::from_real ? halved : -1);
  }
};

struct fft_route {
  /// What the library reads and writes. A complex job that copies its input has one buffer for
  /// both.
  layout input;
  layout output;
  /// The step from input to output.
  fft_step across;
  /// The axes that it leaves. They run on the spectrum: before it for `to_real`, and else after it.
  small_vector<fft_step, 1> in_place;
  bool copies_input = false;
  bool copies_output = false;

  [[nodiscard]] bool is_efficient() const {
    bool efficient = across.is_efficient();
    for (const fft_step& step : in_place) efficient = efficient && step.is_efficient();
    return efficient;
  }
};

inline int fastest_of(axis_set axes, const dims& strides) {
  int fastest = -1;
  for (int axis = 0; axis < strides.size(); ++axis) {
    if (axes.contains(axis) && (fastest < 0 || strides[axis] < strides[fastest])) fastest = axis;
  }
  return fastest;
}

/// Empty if no library call can step through these layouts.
inline std::optional<fft_route> route_between(const fft_job& job, const layout& input,
                                              const layout& output) {
  axis_set left = job.axes;
  const int first = job.halved >= 0 ? job.halved : fastest_of(left, output.strides);
  auto across = fft_step_planner(job.kind, job.is_double, input, output).plan(first, left);
  if (!across) return std::nullopt;
  fft_route route{input, output, std::move(*across), {}};

  const layout& spectrum = job.kind == fft_kind::to_real ? input : output;
  const bool is_inverse = job.kind == fft_kind::to_real || job.kind == fft_kind::inverse;
  const fft_kind kind = is_inverse ? fft_kind::inverse : fft_kind::forward;
  while (left.bits != 0) {
    auto step = fft_step_planner(kind, job.is_double, spectrum, spectrum)
                    .plan(fastest_of(left, spectrum.strides), left);
    if (!step) return std::nullopt;
    route.in_place.push_back(std::move(*step));
  }
  return route;
}

/// A dense layout in which one batch serves a step. From the inside out it has three transformed
/// axes, the halved one first, then the batch, and then any further transformed ones.
inline layout batched_layout(const fft_job& job, const dims& shape) {
  layout result{shape, shape};
  axis_set placed;
  std::int64_t stride = 1;
  const auto place = [&](axis_set wanted, int most) {
    for (int axis = shape.size() - 1; axis >= 0 && most > 0; --axis) {
      if (!wanted.contains(axis) || placed.contains(axis)) continue;
      placed.insert(axis);
      result.strides[axis] = std::exchange(stride, stride * shape[axis]);
      --most;
    }
  };
  if (job.halved >= 0) place({1U << job.halved}, 1);
  place(job.axes, fft_problem::most_axes - (job.halved >= 0 ? 1 : 0));
  place(~job.axes, max_rank);
  place(job.axes, max_rank);
  return result;
}

/// The efficient route with the fewest copies. `source` has the strides of the input if the library
/// may read it where it lies, and is otherwise null. `target` is row-major, perhaps with gaps.
inline fft_route plan_fft(const fft_job& job, const dims* source, const layout& target) {
  const dims input_shape = job.input_shape();
  if (source != nullptr) {
    auto direct = route_between(job, {input_shape, *source}, target);
    if (direct && direct->is_efficient()) return std::move(*direct);
  }
  auto route = route_between(job, job.halved < 0 ? target : layout::row_major(input_shape), target);
  if (!route || !route->is_efficient()) {
    route = route_between(job, batched_layout(job, input_shape), batched_layout(job, target.shape));
    if (!route) throw error(message("fft: no route serves shape ", job.lengths));
    route->copies_output = true;
  }
  route->copies_input = true;
  return std::move(*route);
}

}  // namespace GPUARRAY_NAMESPACE::detail
