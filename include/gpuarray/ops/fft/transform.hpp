#pragma once

#include <cstdint>
#include <type_traits>

#include <gpuarray/ops/fft/library_steps.hpp>
#include <gpuarray/ops/fft/request.hpp>
#include <gpuarray/ops/fft/symmetry.hpp>

// The way from a request to launches. It is compiled once for each precision.
namespace GPUARRAY_NAMESPACE::detail {

/// An operand with its type erased.
struct fft_input {
  const dims& shape;
  bool is_real;
  /// Its elements, if they are in memory and have the type that the library reads.
  const region* elements;
  /// Writes its corner of the shape of `to`, in that type.
  callback<void(const region& to, fft_factor factor)> write;
};

template <class Real>
class fourier_transform {
 public:
  using complex = std::complex<Real>;

  /// `result` is new, row-major memory.
  [[gnu::noinline]] static void run_all(const fft_request* request, const fft_request* last,
                                        const fft_input& input, const region& result) {
    if (result.size() == 0) return;
    if (request == last) return fourier_transform(*request, input).run(result);
    const char* const name = request->form.name;
    const region between = allocate(name, request->result_shape(), sizeof(complex));
    run_all(request, request, input, between);
    const auto write = [&](const region& to, fft_factor factor) {
      copy_scaled<complex>(name, to, corner_of(between, to.shape), factor);
    };
    run_all(request + 1, last, {between.shape, false, &between, write}, result);
  }

 private:
  fourier_transform(const fft_request& request, const fft_input& input)
      : name_(request.form.name), request_(request), input_(input) {}

  void run(const region& result) const {
    if (request_.form.real != real_side::output) return run_to_complex(result);
    if (request_.halved >= 0) return run_job(job(fft_kind::to_real, request_.halved), result);
    // A real signal of length 1 is the real part of its spectrum.
    const region whole = allocate(name_, result.shape, sizeof(complex));
    run_to_complex(whole);
    copy_scaled<Real>(name_, result, one_part(whole, 0), {});
  }

  void run_to_complex(const region& result) const {
    if (request_.axes.bits == 0) {
      if (input_.is_real) zero_fresh(result);
      load(input_.is_real ? one_part(result, 0) : result, {request_.scale});
    } else if (!input_.is_real) {
      run_job(job(request_.form.is_inverse ? fft_kind::inverse : fft_kind::forward, -1), result);
    } else if (request_.halved >= 0) {
      run_job(job(fft_kind::from_real, request_.halved), result);
    } else {
      // Half of a real signal's spectrum is half the work, and gives the rest.
      const fft_job half = job(fft_kind::from_real, fastest_of(request_.axes, result.strides));
      run_job(half, corner_of(result, half.output_shape()));
      complete_spectrum<complex>(name_, half, result);
    }
  }

  [[nodiscard]] fft_job job(fft_kind kind, int halved) const {
    return {kind, std::is_same_v<Real, double>, request_.lengths, request_.axes, halved};
  }

  /// The scale goes into a copy that is made anyway, if there is one. The library runs real
  /// transforms one way only, so the other way conjugates their spectrum.
  void run_job(const fft_job& job, const region& target) const {
    check_shape(name_, job.lengths, sizeof(complex));
    if (job.would_mix_signals()) return run_as_complex(job, target);
    const fft_route route = plan_fft(job, strides_to_read(job), target);
    const bool is_to_real = job.kind == fft_kind::to_real;
    const bool conjugates_output = job.kind == fft_kind::from_real && request_.form.is_inverse;
    const bool has_last_pass =
        route.copies_output || conjugates_output || (!route.copies_input && request_.scale != 1);

    const region output = route.copies_output ? allocate(route.output, target.itemsize) : target;
    const region input = input_for(job, route, output);
    const fft_factor factor{has_last_pass ? 1 : request_.scale,
                            is_to_real && !request_.form.is_inverse};
    if (is_to_real) {
      load_hermitian(job, input, factor);
    } else if (route.copies_input) {
      load(input, factor);
    }
    run_fft_route(name_, route, input, output);
    if (!has_last_pass) return;
    const auto copy = is_to_real ? copy_scaled<Real> : copy_scaled<complex>;
    copy(name_, target, output, {request_.scale, conjugates_output});
  }

  /// Runs a real job as a complex one, on the whole signal or the whole spectrum.
  void run_as_complex(const fft_job& real_job, const region& target) const {
    const bool is_inverse = request_.form.is_inverse;
    const region whole = allocate(name_, real_job.lengths, sizeof(complex));
    if (real_job.kind == fft_kind::from_real) {
      zero_fresh(whole);
      load(one_part(whole, 0), {});
    } else {
      const region given = corner_of(whole, real_job.input_shape());
      load_hermitian(real_job, given, {});
      complete_spectrum<complex>(name_, real_job, whole);
    }
    const fft_job complex_job = job(is_inverse ? fft_kind::inverse : fft_kind::forward, -1);
    const fft_route route = plan_fft(complex_job, nullptr, whole);
    const region buffer = route.copies_output ? allocate(route.output, sizeof(complex)) : whole;
    if (route.copies_output) copy_scaled<complex>(name_, buffer, whole, {});
    run_fft_route(name_, route, buffer, buffer);
    if (real_job.kind == fft_kind::from_real) {
      copy_scaled<complex>(name_, target, corner_of(buffer, target.shape), {request_.scale});
    } else {
      copy_scaled<Real>(name_, target, one_part(buffer, 0), {request_.scale});
    }
  }

  /// Whether the input lies in memory, and needs neither conversion nor padding for `shape`.
  [[nodiscard]] bool is_at_hand(const dims& shape) const {
    bool suits = input_.elements != nullptr;
    for (int axis = 0; axis < shape.size(); ++axis)
      suits = suits && input_.shape[axis] >= shape[axis];
    return suits;
  }

  /// Null if the library cannot read the input where it lies, or would overwrite it.
  [[nodiscard]] const dims* strides_to_read(const fft_job& job) const {
    const bool suits = job.kind != fft_kind::to_real && is_at_hand(job.lengths) &&
                       input_.elements->address() % std::intptr_t{sizeof(complex)} == 0;
    return suits ? &input_.elements->strides : nullptr;
  }

  [[nodiscard]] region input_for(const fft_job& job, const fft_route& route,
                                 const region& output) const {
    if (!route.copies_input) return corner_of(*input_.elements, route.input.shape);
    if (job.halved < 0) return output;
    return allocate(route.input, input_.is_real ? sizeof(Real) : sizeof(complex));
  }

  /// Writes the input into `to`, and zeros wherever it falls short.
  void load(region to, fft_factor factor) const {
    for (int axis = 0; axis < to.rank(); ++axis) {
      const std::int64_t given = input_.shape[axis];
      if (given >= to.shape[axis]) continue;
      const region padding = slice_along(to, axis, given, to.shape[axis] - given);
      if (input_.is_real) {
        assign<Real, false>(name_, padding, Real{});
      } else {
        assign<complex, false>(name_, padding, complex{});
      }
      to.shape[axis] = given;
    }
    if (to.size() > 0) input_.write(to, factor);
  }

  /// A small spectrum takes one launch, and a large one the faster copy.
  void load_hermitian(const fft_job& job, const region& to, fft_factor factor) const {
    if (to.size() <= tuning::small_spectrum && is_at_hand(to.shape)) {
      return make_hermitian<Real>(name_, job, to, corner_of(*input_.elements, to.shape), factor);
    }
    load(to, factor);
    make_hermitian<Real>(name_, job, to, to);
  }

  const char* name_;
  const fft_request& request_;
  const fft_input& input_;
};

/// The precision in which elements of T are transformed.
template <class T>
using fft_real_t = std::conditional_t<is_floating<real_t<T>>, compute_t<real_t<T>>, double>;

/// The library reads elements of `Read`, to which those of `e` are converted.
template <class Result, class Read, operand E>
device_array<Result> transformed(const fft_requests& requests, const E& e) {
  const char* const name = requests.back().form.name;
  device_array<Result> result(uninitialized{name}, requests.back().result_shape());
  const region* elements = nullptr;
  if constexpr (in_memory<E> && std::is_same_v<value_t<E>, Read>) elements = &region_of(e);
  const auto write = [&](const region& to, fft_factor factor) {
    detail::write_scaled<Read>(name, to, e, factor);
  };
  fourier_transform<real_t<Result>>::run_all(requests.begin(), &requests.back(),
                                             {e.shape(), !is_complex<Read>, elements, write},
                                             region_of(result));
  return result;
}

/// A transform with complex results. Real elements stay real on their way in.
template <class Real, operand E>
device_array<std::complex<Real>> transformed_to_complex(const fft_requests& requests, const E& e) {
  using read = std::conditional_t<is_complex<value_t<E>>, std::complex<Real>, Real>;
  return detail::transformed<std::complex<Real>, read>(requests, e);
}

}  // namespace GPUARRAY_NAMESPACE::detail
