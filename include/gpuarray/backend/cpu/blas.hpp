#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/base/product_plan.hpp>

#ifdef GPUARRAY_HAS_CBLAS
// OpenBLAS has a global `bfloat16`, which would clash with a user's `using gpuarray::bfloat16`.
#define bfloat16 openblas_bfloat16  // NOLINT(readability-identifier-naming)
#include <cblas.h>
#undef bfloat16
#endif

namespace GPUARRAY_NAMESPACE::detail::backend {

inline bool is_too_small_for_blas(const product_plan& plan) {
  return plan.matrix_work() <= tuning::cpu_own_matrix_work;
}

inline void release_blas() {}

#ifdef GPUARRAY_HAS_CBLAS

template <class T>
inline constexpr bool has_blas = std::is_floating_point_v<T>;

/// CBLAS keeps no state, so a call is only the form of its matrices.
struct blas_call {
  blas_matrix a;
  blas_matrix b;
  blas_matrix c;

  static std::int64_t workspace_bytes() { return 0; }

  /// Multiplies `plan.batch()` matrices, from number `first` on.
  template <class T, class Output, class Finish>
  void run(const queue& on, const product_plan& plan, std::int64_t first, std::byte* /*workspace*/,
           const Finish& finish) const {
    submit(on, [*this, plan, first, finish] {
      for (std::int64_t number = first; number < first + plan.batch(); ++number) {
        T* const result = plan.matrix<T>(product_plan::c, number);
        const T* const addend = plan.matrix<T>(product_plan::addend, number);
        if (plan.rule.beta != 0 && addend != result) {
          const std::int64_t row_stride = plan.stride(product_plan::addend, product_plan::row_axis);
          const std::int64_t col_stride = plan.stride(product_plan::addend, product_plan::col_axis);
          update(plan, result, [=](T /*old*/, std::int64_t row, std::int64_t col) {
            return addend[row * row_stride + col * col_stride];
          });
        }
        multiply(plan, plan.matrix<T>(product_plan::a, number),
                 plan.matrix<T>(product_plan::b, number), result);
        if (plan.rule.activate != activation::none) {
          update(plan, result, [=](T old, auto... /*place*/) { return finish.activated(old); });
        }
      }
    });
  }

 private:
  template <class T, class Change>
  void update(const product_plan& plan, T* result, const Change& change) const {
    const std::int64_t cols = plan.cols();
    parallel_for(plan.rows(), plan.rows() * cols, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) {
        T* const line = result + row * c.leading;
        for (std::int64_t col = 0; col < cols; ++col) line[col] = change(line[col], row, col);
      }
    });
  }

  static auto routines(float /*type*/) { return std::pair(&cblas_sgemv, &cblas_sgemm); }
  static auto routines(double /*type*/) { return std::pair(&cblas_dgemv, &cblas_dgemm); }

  template <class T>
  void multiply(const product_plan& plan, const T* left, const T* right, T* result) const {
    const auto [gemv, gemm] = routines(T{});
    const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
    const auto form = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
    const auto alpha = static_cast<T>(plan.rule.alpha);
    const auto beta = static_cast<T>(plan.rule.beta);
    const int cols = narrow(plan.cols());
    const int depth = narrow(plan.depth);
    if (plan.rows() > 1) {
      return gemm(CblasRowMajor, form(a.transposed), form(b.transposed), narrow(plan.rows()), cols,
                  depth, alpha, left, narrow(a.leading), right, narrow(b.leading), beta, result,
                  narrow(c.leading));
    }
    // Some libraries' gemv multiplies by a beta of 0, which would keep an old NaN.
    for (int col = 0; beta == 0 && col < cols; ++col) result[col] = 0;
    gemv(CblasRowMajor, form(!b.transposed), b.transposed ? cols : depth,
         b.transposed ? depth : cols, alpha, right, narrow(b.leading), left,
         a.transposed ? narrow(a.leading) : 1, beta, result, 1);
  }
};

/// Null if CBLAS cannot run a row-major `plan` as it stands.
template <class T, class Output>
std::shared_ptr<const blas_call> find_blas_call(const product_plan& plan) {
  const auto a = plan.for_blas(product_plan::a);
  const auto b = plan.for_blas(product_plan::b);
  const auto c = plan.for_blas(product_plan::c);
  if (!a || !b || !c || c->transposed) return nullptr;
  if ((plan.rows() | plan.cols() | plan.depth | a->leading | b->leading | c->leading) > INT32_MAX) {
    return nullptr;
  }
  return std::make_shared<const blas_call>(blas_call{*a, *b, *c});
}

#else

template <class T>
inline constexpr bool has_blas = false;

template <class T, class Output>
std::nullptr_t find_blas_call(const product_plan& /*plan*/) {
  return nullptr;
}

#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
