#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <gpuarray/backend/cpu/blas_threads.hpp>
#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/plan/product_plan.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

inline bool is_too_small_for_blas(const product_plan& plan, bool /*has_scratch*/) {
  return plan.matrix_work() <= tuning::cpu_own_matrix_work;
}

/// Whether threads should share the depth, since there are too few results to share. A reduction
/// reads the factors again for each result, which made (4, n) by (n, 4) three times slower on a
/// core.
inline bool suits_reduction(const product_plan& plan, bool /*has_library*/) {
  return plan.rows() * plan.cols() == 1 && plan.depth >= tuning::cpu_long_depth &&
         plan.matrices() <= tuning::cpu_few_results;
}

inline bool wants_aligned_rows(const product_plan& /*plan*/) { return false; }

/// CBLAS keeps no state, so a problem is only the form of its matrices.
struct blas_problem {
  blas_matrix a;
  blas_matrix b;
  blas_matrix c;

  bool operator==(const blas_problem&) const = default;
};

/// Gives `takes(problem)` if a row-major `plan` can be put to CBLAS as it stands.
template <class T, class Output, class Takes>
bool offer_blas_problems(const product_plan& plan, const Takes& takes) {
  const auto a = plan.for_blas(product_plan::a);
  const auto b = plan.for_blas(product_plan::b);
  const auto c = plan.for_blas(product_plan::c);
  if (!a || !b || !c || c->transposed) return false;
  if ((plan.rows() | plan.cols() | plan.depth | a->leading | b->leading | c->leading) > INT32_MAX) {
    return false;
  }
  return takes(blas_problem{*a, *b, *c});
}

#ifdef GPUARRAY_HAS_CBLAS

template <class T>
inline constexpr bool has_blas = std::is_floating_point_v<real_t<T>>;

struct blas_call : blas_problem {
  using key_type = blas_problem;
  static constexpr int most_cached = 16;
  static constexpr bool is_recordable = true;
  static constexpr bool holds_memory = false;

  blas_call(const blas_problem& problem, const void* /*bias*/) : blas_problem(problem) {}

  static bool is_possible() { return true; }
  static std::int64_t workspace_bytes() { return 0; }

  /// `work.launch()` gives the queue.
  template <class T, class Output, class Work, class Finish>
  void run(Work& work, const product_plan& plan, std::byte* /*workspace*/,
           const Finish& finish) const {
    submit(work.launch(), [*this, plan, finish] {
      // A line is a row of a result, or a column if there are more of those.
      const int axis = plan.rows() >= plan.cols() ? product_plan::row_axis : product_plan::col_axis;
      const std::int64_t lines = plan.loops.extents[axis];
      const auto run_lines = [&](std::int64_t begin, std::int64_t end) {
        while (begin < end) {
          const std::int64_t line = begin % lines;
          const std::int64_t count = end - begin < lines - line ? end - begin : lines - line;
          run_part<T>(plan, begin / lines, axis, line, count, finish);
          begin += count;
        }
      };
      if (!lent_threads::suit(plan.matrix_work())) return run_lines(0, plan.matrices() * lines);
      [[maybe_unused]] const lent_threads loan;
      const auto weight = plan.matrices() * static_cast<std::int64_t>(plan.matrix_work());
      parallel_for(plan.matrices() * lines, weight / 16, run_lines);
    });
  }

 private:
  /// Computes `count` lines along `axis` of one matrix.
  template <class T, class Finish>
  void run_part(const product_plan& plan, std::int64_t number, int axis, std::int64_t line,
                std::int64_t count, const Finish& finish) const {
    const auto start = [&](product_plan::operand k) {
      return plan.matrix<T>(k, number) + line * plan.stride(k, axis);
    };
    const std::int64_t rows = axis == product_plan::row_axis ? count : plan.rows();
    const std::int64_t cols = axis == product_plan::col_axis ? count : plan.cols();
    T* const result = start(product_plan::c);
    const auto update = [&](const auto& change) {
      for (std::int64_t row = 0; row < rows; ++row) {
        T* const values = result + row * c.leading;
        for (std::int64_t col = 0; col < cols; ++col) values[col] = change(values[col], row, col);
      }
    };

    if (const T* const addend = start(product_plan::addend); addend != result) {
      const std::int64_t row_stride = plan.stride(product_plan::addend, product_plan::row_axis);
      const std::int64_t col_stride = plan.stride(product_plan::addend, product_plan::col_axis);
      update([=](T /*old*/, std::int64_t row, std::int64_t col) {
        return addend[row * row_stride + col * col_stride];
      });
    }
    multiply(plan, static_cast<int>(rows), static_cast<int>(cols), start(product_plan::a),
             start(product_plan::b), result);
    if (plan.bias != nullptr) {
      const T* const bias =
          static_cast<const T*>(plan.bias) + (axis == product_plan::col_axis ? line : 0);
      update([=](T old, std::int64_t /*row*/, std::int64_t col) { return old + bias[col]; });
    }
    if (plan.rule.activate != activation::none) {
      update([=](T old, auto... /*place*/) { return finish.activated(old); });
    }
  }

  static auto routines(float /*type*/) { return std::pair(&cblas_sgemv, &cblas_sgemm); }
  static auto routines(double /*type*/) { return std::pair(&cblas_dgemv, &cblas_dgemm); }

  template <class T>
    requires(is_complex<T> && sizeof(T) == 8)
  static auto routines(T /*type*/) {
    return std::pair(&cblas_cgemv, &cblas_cgemm);
  }
  template <class T>
    requires(is_complex<T> && sizeof(T) == 16)
  static auto routines(T /*type*/) {
    return std::pair(&cblas_zgemv, &cblas_zgemm);
  }

  /// CBLAS takes complex scalars by their address.
  template <class T>
  static auto passed(const T& scalar) {
    if constexpr (is_complex<T>) {
      return &scalar;
    } else {
      return scalar;
    }
  }

  template <class T>
  void multiply(const product_plan& plan, int rows, int cols, const T* left, const T* right,
                T* result) const {
    const auto [gemv, gemm] = routines(T{});
    const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
    const auto form = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
    const auto alpha = convert<T>(plan.rule.alpha);
    const auto beta = convert<T>(plan.rule.beta);
    const int depth = narrow(plan.depth);
    [[maybe_unused]] const blas_turn turn;
    if (rows > 1) {
      return gemm(CblasRowMajor, form(a.transposed), form(b.transposed), rows, cols, depth,
                  passed(alpha), left, narrow(a.leading), right, narrow(b.leading), passed(beta),
                  result, narrow(c.leading));
    }
    // Some libraries' gemv multiplies by a beta of 0, which would keep an old NaN.
    for (int col = 0; beta == 0 && col < cols; ++col) result[col] = 0;
    gemv(CblasRowMajor, form(!b.transposed), b.transposed ? cols : depth,
         b.transposed ? depth : cols, passed(alpha), right, narrow(b.leading), left,
         a.transposed ? narrow(a.leading) : 1, passed(beta), result, 1);
  }
};

#else

template <class T>
inline constexpr bool has_blas = false;

struct blas_call;

#endif

}  // namespace GPUARRAY_NAMESPACE::detail::backend
