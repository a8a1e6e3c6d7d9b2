#pragma once

#include <cstdint>
#include <string>

#include <gpuarray/functors/linalg/flaws.hpp>
#include <gpuarray/ops/algorithm.hpp>

namespace GPUARRAY_NAMESPACE {

/// A matrix that is singular, indefinite or not finite, or on which an iteration does not converge.
class GPUARRAY_SHARED linalg_error : public error {
 public:
  linalg_error(const std::string& what, const dims& index) : error(what), index_(index) {}

  /// Where the first such matrix lies in its stack. It is empty for a single matrix.
  [[nodiscard]] const dims& index() const noexcept { return index_; }

 private:
  dims index_;
};

namespace detail::solvers {

/// Turns the flaws of one call into an error.
class failures {
 public:
  /// Matrices are numbered over `broadcast`, to which the user's `stack` of them broadcasts.
  failures(const char* name, const dims& stack, const dims& broadcast)
      : name_(name), stack_(stack), broadcast_(broadcast), code_(allocate(name, {}, 8)) {
    zero_fresh(code_);
  }
  failures(const char* name, const dims& stack) : failures(name, stack, stack) {}

  /// A launch that takes `report()` must list this.
  [[nodiscard]] use written() const { return as_scratch(code_); }
  [[nodiscard]] flaw_report report() const {
    return {first_element<std::int64_t>(code_), broadcast_.product()};
  }

  /// Waits, and throws if anything was reported.
  void check() const {
    const pinned_slot slot(code_.nbytes());
    download_pinned(name_, slot, code_);
    const std::int64_t code = *reinterpret_cast<const std::int64_t*>(slot.data());
    if (code == 0) return;
    raise(broadcast_.product() - code / flaw_count, static_cast<flaw>(code % flaw_count));
  }

  [[noreturn, gnu::cold]] void raise(std::int64_t matrix, flaw cause) const {
    constexpr const char* causes[flaw_count] = {" is singular", " is not positive definite",
                                                " did not converge", " holds a NaN or an infinity",
                                                " has a pivot that is not one of its rows"};
    dims index = stack_;
    for (int axis = -1; axis >= -stack_.size(); --axis) {
      index[axis] = matrix % broadcast_[axis];
      matrix /= broadcast_[axis];
    }
    const std::string which =
        stack_.empty() ? "the matrix" : message("matrix ", index, " of the stack ", stack_);
    const std::string text = message(name_, ": ", which, causes[static_cast<int>(cause)]);
    if (cause == flaw::bad_pivot) throw index_error(text);
    throw linalg_error(text, index);
  }

 private:
  const char* name_;
  dims stack_;
  dims broadcast_;
  region code_;
};

}  // namespace detail::solvers
}  // namespace GPUARRAY_NAMESPACE
