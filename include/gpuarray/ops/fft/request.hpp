#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include <gpuarray/plan/fft_route.hpp>

// The arguments of the transforms, and what NumPy makes of them.
namespace GPUARRAY_NAMESPACE {
namespace fft {

/// Which direction is divided by the number of points. `ortho` divides both by its square root.
enum class norm : std::uint8_t { backward, ortho, forward };

struct fft_options {
  /// The length of the signal. The input is cut, or padded with zeros, to suit it.
  std::optional<std::int64_t> n = std::nullopt;
  std::int64_t axis = -1;
  gpuarray::fft::norm norm = gpuarray::fft::norm::backward;
};

struct fftn_options {
  /// A length for each of `axes`, where -1 stands for the input's.
  dims s = {};
  dims axes = {};
  gpuarray::fft::norm norm = gpuarray::fft::norm::backward;
};

}  // namespace fft

namespace detail {

/// Which side of a transform is real. The other then has only half of the frequencies.
enum class real_side : std::uint8_t { neither, input, output };

/// A public transform.
struct fft_form {
  const char* name;
  real_side real;
  bool is_inverse;
};

/// A transform along distinct axes, with every argument settled.
struct fft_request {
  fft_form form;
  dims lengths;     ///< the shape of the signal
  axis_set axes{};  ///< leaves out those of length 1, along which a transform changes nothing
  int halved = -1;  ///< the one of `axes` that the spectrum has half of, if any
  double scale = 1;

  /// Of a real transform's axes, the last one added is halved.
  void add_axis(int axis, std::int64_t length, fft::norm norm) {
    lengths[axis] = length;
    if (length > 1) axes.insert(axis);
    if (form.real != real_side::neither) halved = length > 1 ? axis : -1;
    if (norm == fft::norm::ortho) {
      scale /= std::sqrt(static_cast<double>(length));
    } else if ((norm == fft::norm::backward) == form.is_inverse) {
      scale /= static_cast<double>(length);
    }
  }

  [[nodiscard]] dims result_shape() const {
    return halved_shape(lengths, form.real == real_side::input ? halved : -1);
  }
};

/// Each takes the result of the one before.
using fft_requests = small_vector<fft_request, 1>;

/// `given` is the caller's length for the signal along `axis`, if there is one.
inline std::int64_t signal_length(const char* name, const dims& shape, int axis, bool is_halved,
                                  std::optional<std::int64_t> given) {
  if (given && *given < 1) {
    throw value_error(message(name, ": the length ", *given, " for axis ", axis, " is below 1"));
  }
  if (given) return *given;
  if (shape[axis] < (is_halved ? 2 : 1)) {
    throw value_error(message(name, ": axis ", axis, " of shape ", shape,
                              " makes a signal with no points; give its length"));
  }
  return is_halved ? 2 * (shape[axis] - 1) : shape[axis];
}

/// An axis that is named again is transformed again, so then they go singly, in NumPy's order.
[[gnu::cold]] inline fft_requests one_axis_at_a_time(const fft_form& form, dims shape,
                                                     const dims& axes, const dims& lengths,
                                                     fft::norm norm) {
  fft_requests requests;
  const int last = axes.size() - 1;
  for (int done = 0; done <= last; ++done) {
    const int k = form.real == real_side::output ? done : last - done;
    fft_request next{{form.name, k == last ? form.real : real_side::neither, form.is_inverse},
                     shape};
    next.add_axis(static_cast<int>(axes[k]), lengths[k], norm);
    shape = next.result_shape();
    requests.push_back(next);
  }
  return requests;
}

/// `axes` are in range and not negative, and `lengths` are positive.
inline fft_requests requests_along(const fft_form& form, const dims& shape, const dims& axes,
                                   const dims& lengths, fft::norm norm) {
  fft_request whole{form, shape};
  axis_set seen;
  for (int k = 0; k < axes.size(); ++k) {
    const int axis = static_cast<int>(axes[k]);
    if (seen.contains(axis)) return one_axis_at_a_time(form, shape, axes, lengths, norm);
    seen.insert(axis);
    whole.add_axis(axis, lengths[k], norm);
  }
  return {whole};
}

[[gnu::noinline]] inline fft_requests requests_for(const fft_form& form, const dims& shape,
                                                   const fft::fft_options& options) {
  const int axis = checked_axis(form.name, options.axis, shape.size());
  const std::int64_t length =
      signal_length(form.name, shape, axis, form.real == real_side::output, options.n);
  return requests_along(form, shape, axis, length, options.norm);
}

/// Without `axes` in `options`, it takes the last `usual_count`.
[[gnu::noinline]] inline fft_requests requests_for(const fft_form& form, const dims& shape,
                                                   const fft::fftn_options& options,
                                                   int usual_count) {
  const dims& s = options.s;
  dims axes = options.axes;
  if (axes.empty()) {
    for (int axis = -usual_count; axis < 0; ++axis) axes.push_back(axis);
  }
  if (!s.empty() && s.size() != axes.size()) {
    throw value_error(message(form.name, ": the lengths ", s, " do not match the axes ", axes));
  }
  if (axes.empty() && form.real != real_side::neither) {
    throw index_error(message(form.name, ": shape () has no axis to transform"));
  }
  dims lengths;
  for (int k = 0; k < axes.size(); ++k) {
    const int axis = checked_axis(form.name, axes[k], shape.size());
    const bool is_halved = s.empty() && form.real == real_side::output && k == axes.size() - 1;
    const auto given = s.empty() || s[k] == -1 ? std::nullopt : std::optional(s[k]);
    lengths.push_back(signal_length(form.name, shape, axis, is_halved, given));
    axes[k] = axis;
  }
  return requests_along(form, shape, axes, lengths, options.norm);
}

}  // namespace detail
}  // namespace GPUARRAY_NAMESPACE
