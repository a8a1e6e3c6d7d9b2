#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include <gpuarray/backend/cpu/math.hpp>
#include <gpuarray/backend/cpu/simd.hpp>
#include <gpuarray/backend/cpu/staging.hpp>
#include <gpuarray/formula/formula.hpp>

// GCC vectorises no loop with a square root in it, which may set errno. So a formula's roots are
// taken beforehand, in loops of their own.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
void replace_by_roots(T* values, int count) {
  int done = 0;
#if defined(__SSE2__) && !defined(__clang__) && !defined(__NVCC__)
  for (constexpr int lanes = 16 / sizeof(T); done + lanes <= count; done += lanes) {
    using vector [[gnu::vector_size(16)]] = T;
    vector some;
    std::memcpy(&some, values + done, sizeof some);
    if constexpr (std::is_same_v<T, float>) {
      some = __builtin_ia32_sqrtps(some);
    } else {
      some = __builtin_ia32_sqrtpd(some);
    }
    std::memcpy(values + done, &some, sizeof some);
  }
#endif
  for (; done < count; ++done) values[done] = square_root(values[done]);
}

/// The compiler lifts a root that a row shares out of the loop by itself.
template <class Formula, bool ByRow>
inline constexpr bool is_varying_root = false;
template <class Function, class Indices, class Argument, bool ByRow>
inline constexpr bool is_varying_root<indexed_call<Function, Indices, Argument>, ByRow> =
    root_in<Function> != root::none && !(ByRow && is_uniform<Argument>);

template <class Formula, bool ByRow>
inline constexpr bool has_varying_root = false;
template <class Function, class Indices, class... Arguments, bool ByRow>
inline constexpr bool has_varying_root<indexed_call<Function, Indices, Arguments...>, ByRow> =
    (is_varying_root<indexed_call<Function, Indices, Arguments...>, ByRow> || ... ||
     has_varying_root<Arguments, ByRow>);

/// The roots of a formula for a run of elements, each kept under the number of its first input.
/// Two roots share that only if one is inside the other, which then replaces it.
template <class Formula, bool ByRow>
class root_run {
 public:
  using plain_element = typename reader_for<Formula>::template element<ByRow>;

  GPUARRAY_DEVICE root_run(const Formula& formula, const plain_element& first, int count)
      : first_(first), count_(count) {
    take<0>(formula);
  }

  /// Element i of the run, as the values of the formula.
  struct element : plain_element {
    root_run& run;

    template <int First, class Call>
      requires is_varying_root<Call, ByRow>
    [[nodiscard]] GPUARRAY_DEVICE auto precomputed(const Call& call,
                                                   const element& /*values*/) const {
      using function = decltype(call.function);
      const auto value = run.template roots_of<First, function>()[this->i - run.first_.i];
      return root_in<function> == root::reciprocal ? 1 / value : value;
    }
  };

  GPUARRAY_DEVICE element operator[](int i) {
    return {{first_.inputs, first_.i + i, first_.shared}, *this};
  }

 private:
  template <class Function>
  using root_t = typename Function::result;

  template <int First, class Function>
  GPUARRAY_DEVICE root_t<Function>* roots_of() {
    if constexpr (std::is_same_v<root_t<Function>, double>) {
      return doubles_[First];
    } else {
      return floats_[First];
    }
  }

  template <int First, class Part>
  GPUARRAY_DEVICE void take(const Part& /*terminal*/) {}

  template <int First, class Function, std::size_t... I, class... Arguments>
  GPUARRAY_DEVICE void take(
      const indexed_call<Function, std::index_sequence<I...>, Arguments...>& call) {
    using call_type = std::remove_cvref_t<decltype(call)>;
    (take<First + call_type::template inputs_before<I>>(detail::get<I>(call.arguments)), ...);
    if constexpr (is_varying_root<call_type, ByRow>) {
      auto* const roots = roots_of<First, Function>();
      const auto argument = detail::get<0>(call.arguments);
      const int count = count_;
      GPUARRAY_SIMD
      for (int i = 0; i < count; ++i) {
        roots[i] = convert<root_t<Function>>(argument.template at<First>((*this)[i]));
      }
      replace_by_roots(roots, count);
    }
  }

  plain_element first_;
  int count_;
  alignas(64) float floats_[Formula::inputs::size][tuning::cpu_root_run];
  alignas(64) double doubles_[Formula::inputs::size][tuning::cpu_root_run];
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
