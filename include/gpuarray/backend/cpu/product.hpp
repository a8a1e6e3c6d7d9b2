#pragma once

#include <cstdint>
#include <vector>

#include <gpuarray/backend/cpu/parallel.hpp>
#include <gpuarray/backend/cpu/simd.hpp>
#include <gpuarray/backend/cpu/stream.hpp>
#include <gpuarray/plan/product_plan.hpp>

// Products that CBLAS does not take. `finish(sum, addend)` gives an element of the result.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// A product of few rows runs like any other, since launches cost little here.
inline constexpr bool multiplies_few_rows = false;
template <class... Types, class... Arguments>
bool run_few_rows(const Arguments&... arguments);

/// One matrix of each operand of a plan.
template <class T, class Output>
class product_matrices {
 public:
  product_matrices(const product_plan& plan, std::int64_t number)
      : plan_(plan),
        c_(plan.matrix<Output>(product_plan::c, number)),
        a_(plan.matrix<T>(product_plan::a, number)),
        b_(plan.matrix<T>(product_plan::b, number)),
        addend_(plan.matrix<Output>(product_plan::addend, number)) {}

  [[nodiscard]] const T* row_of_a(std::int64_t row) const {
    return a_ + offset(product_plan::a, row, 0);
  }
  [[nodiscard]] const T* col_of_b(std::int64_t col) const {
    return b_ + offset(product_plan::b, 0, col);
  }

  template <class Finish>
  void store(std::int64_t row, std::int64_t col, product_sum_t<T> sum, const Finish& finish) const {
    c_[offset(product_plan::c, row, col)] =
        finish(sum, addend_ + offset(product_plan::addend, row, col));
  }

 private:
  [[nodiscard]] std::int64_t offset(product_plan::operand k, std::int64_t row,
                                    std::int64_t col) const {
    return row * plan_.stride(k, product_plan::row_axis) +
           col * plan_.stride(k, product_plan::col_axis);
  }

  const product_plan& plan_;
  Output* c_;
  const T* a_;
  const T* b_;
  const Output* addend_;
};

/// Sums in halves, which keeps rounding errors small, down to runs that go in vector lanes.
template <class T, class Sum = product_sum_t<T>>
Sum dot_product(const T* a, std::int64_t a_step, const T* b, std::int64_t b_step,
                std::int64_t depth) {
  constexpr int width = tuning::cpu_lanes;
  if (depth > std::int64_t{width} * tuning::cpu_block_depth) {
    const std::int64_t cut = depth / 2;
    return dot_product(a, a_step, b, b_step, cut) +
           dot_product(a + cut * a_step, a_step, b + cut * b_step, b_step, depth - cut);
  }
  Sum total = 0;
  std::int64_t k = 0;
  if (a_step == 1 && b_step == 1 && depth >= width) {
    Sum sums[width] = {};
    for (; k + width <= depth; k += width) {
      GPUARRAY_SIMD
      for (int i = 0; i < width; ++i) sums[i] += convert<Sum>(a[k + i]) * convert<Sum>(b[k + i]);
    }
    for (const Sum sum : sums) total += sum;
  }
  for (; k < depth; ++k) total += convert<Sum>(a[k * a_step]) * convert<Sum>(b[k * b_step]);
  return total;
}

/// Computes blocks of the result that fit the cache, in patches that fit the registers.
template <class T, class Output>
class block_multiplier {
  using sum_type = product_sum_t<T>;
  static constexpr int patch_rows = tuning::cpu_register_rows;
  static constexpr int patch_cols = tuning::cpu_register_cols;

 public:
  explicit block_multiplier(const product_plan& plan) : plan_(plan) {}

  template <class Finish>
  void run(const product_matrices<T, Output>& at, std::int64_t top, std::int64_t left,
           const Finish& finish) {
    const std::int64_t rows = at_most(plan_.rows() - top, tuning::cpu_block_rows);
    const std::int64_t cols = at_most(plan_.cols() - left, tuning::cpu_block_cols);
    const std::int64_t width = ceil_div(cols, patch_cols) * patch_cols;
    sums_.assign(ceil_div(rows, patch_rows) * patch_rows * width, 0);
    for (std::int64_t k = 0; k < plan_.depth; k += tuning::cpu_block_depth) {
      const std::int64_t depth = at_most(plan_.depth - k, tuning::cpu_block_depth);
      pack<patch_rows>(a_panels_, at.row_of_a(top) + k * plan_.a_step, rows,
                       plan_.stride(product_plan::a, product_plan::row_axis), depth, plan_.a_step);
      pack<patch_cols>(b_panels_, at.col_of_b(left) + k * plan_.b_step, cols,
                       plan_.stride(product_plan::b, product_plan::col_axis), depth, plan_.b_step);
      for (std::int64_t col = 0; col < cols; col += patch_cols) {
        for (std::int64_t row = 0; row < rows; row += patch_rows) {
          add_patch(&sums_[row * width + col], width, &a_panels_[row * depth],
                    &b_panels_[col * depth], depth);
        }
      }
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t col = 0; col < cols; ++col) {
        at.store(top + row, left + col, sums_[row * width + col], finish);
      }
    }
  }

 private:
  /// Lays out panels of `Width` lines, each in the order that `add_patch` reads, padded with zeros.
  template <int Width>
  static void pack(std::vector<sum_type>& panels, const T* from, std::int64_t lines,
                   std::int64_t line_stride, std::int64_t depth, std::int64_t step) {
    panels.resize(ceil_div(lines, Width) * Width * depth);
    sum_type* to = panels.data();
    for (std::int64_t first = 0; first < lines; first += Width) {
      for (std::int64_t k = 0; k < depth; ++k) {
        for (std::int64_t line = first; line < first + Width; ++line) {
          *to++ =
              line < lines ? convert<sum_type>(from[line * line_stride + k * step]) : sum_type{0};
        }
      }
    }
  }

  static void add_patch(sum_type* sums, std::int64_t width, const sum_type* a, const sum_type* b,
                        std::int64_t depth) {
    sum_type patch[patch_rows][patch_cols] = {};
    for (std::int64_t k = 0; k < depth; ++k, a += patch_rows, b += patch_cols) {
#pragma GCC unroll 8
      for (int row = 0; row < patch_rows; ++row) {
        GPUARRAY_SIMD
        for (int col = 0; col < patch_cols; ++col) patch[row][col] += a[row] * b[col];
      }
    }
    for (int row = 0; row < patch_rows; ++row) {
      for (int col = 0; col < patch_cols; ++col) sums[row * width + col] += patch[row][col];
    }
  }

  const product_plan& plan_;
  std::vector<sum_type> a_panels_;
  std::vector<sum_type> b_panels_;
  std::vector<sum_type> sums_;
};

template <class T, class Output, class Finish>
void multiply_by_blocks(const product_plan& plan, std::int64_t weight, const Finish& finish) {
  const std::int64_t across = ceil_div(plan.cols(), tuning::cpu_block_cols);
  const std::int64_t down = ceil_div(plan.rows(), tuning::cpu_block_rows);
  parallel_for(across * down * plan.matrices(), weight, [&](std::int64_t begin, std::int64_t end) {
    block_multiplier<T, Output> blocks(plan);
    for (std::int64_t i = begin; i < end; ++i) {
      blocks.run({plan, i / across / down}, i / across % down * tuning::cpu_block_rows,
                 i % across * tuning::cpu_block_cols, finish);
    }
  });
}

template <class T, class Output, class Finish>
void multiply_by_dots(const product_plan& plan, std::int64_t weight, const Finish& finish) {
  parallel_for(plan.loops.size(), weight, [&](std::int64_t begin, std::int64_t end) {
    while (begin < end) {
      const std::int64_t line = begin / plan.cols();
      const std::int64_t row = line % plan.rows();
      const product_matrices<T, Output> at(plan, line / plan.rows());
      for (std::int64_t col = begin % plan.cols(); col < plan.cols() && begin < end;
           ++col, ++begin) {
        const auto sum = plan.sums != nullptr
                             ? static_cast<const product_sum_t<T>*>(plan.sums)[begin]
                             : dot_product(at.row_of_a(row), plan.a_step, at.col_of_b(col),
                                           plan.b_step, plan.depth);
        at.store(row, col, sum, finish);
      }
    }
  });
}

template <class T, class Output, class Finish>
void run_product(const queue& on, const product_plan& plan, const Finish& finish) {
  submit(on, [=] {
    // Packing pays only if elements are used more than once, or lie badly for a dot product.
    const bool is_thin = plan.rows() == 1 || plan.cols() == 1;
    const bool by_dots = plan.matrix_work() <= tuning::cpu_own_matrix_work ||
                         plan.rows() * plan.cols() == 1 ||
                         (is_thin && plan.a_step == 1 && plan.b_step == 1);
    const std::int64_t weight = plan.loops.size() * (plan.depth / tuning::cpu_register_cols + 1);
    if (by_dots) {
      multiply_by_dots<T, Output>(plan, weight, finish);
    } else {
      multiply_by_blocks<T, Output>(plan, weight, finish);
    }
  });
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
