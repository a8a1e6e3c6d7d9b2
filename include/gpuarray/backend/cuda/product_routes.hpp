#pragma once

#include <cstdint>

#include <gpuarray/backend/cuda/libraries/blas_problem.hpp>
#include <gpuarray/backend/cuda/product_tuning.hpp>
#include <gpuarray/plan/product_plan.hpp>

// Chooses between cuBLAS, our own kernels and a reduction for a product.
namespace GPUARRAY_NAMESPACE::detail::backend {

/// Whether our own kernel would be done before cuBLAS had started, or its tiles be mostly empty.
inline bool is_too_small_for_blas(const product_plan& plan, bool has_scratch) {
  if (plan.matrix_work() <= tuning::own_matrix_work) return true;
  const std::int64_t in_one_call =
      has_scratch && suits_lists(plan) ? plan.matrices() : plan.batch();
  const std::int64_t results = plan.rows() * plan.cols() * in_one_call;
  return plan.depth <= tuning::own_product_depth && results <= tuning::own_product_work &&
         results * (plan.depth + tuning::own_result_work) <= tuning::own_product_work;
}

/// Whether only the rows of the result keep a product from the fast kernels for 16 bits, as those
/// of 50257 logits do, and copying it costs little beside the product.
inline bool wants_aligned_rows(const product_plan& plan) {
  const auto is_aligned = [&](product_plan::operand k) {
    const auto form = plan.for_blas(k);
    return form && form->leading * plan.loops.operands[k].itemsize % 16 == 0 &&
           alignment_of(plan.loops.operands[k]) >= 16;
  };
  return plan.loops.operands[product_plan::a].itemsize == 2 && plan.rows() > 1 &&
         plan.depth >= tuning::padded_result_depth &&
         plan.matrix_work() >= tuning::padded_result_work && is_aligned(product_plan::a) &&
         is_aligned(product_plan::b) && !is_aligned(product_plan::c);
}

/// Whether a product only streams its factors, and so is best run as a reduction. Our own kernel
/// gives each sum at most one block, and loads single elements.
inline bool suits_reduction(const product_plan& plan, bool has_library) {
  const std::int64_t results = plan.rows() * plan.cols();
  const bool is_long =
      plan.depth >= tuning::long_product_depth &&
      plan.matrix_work() * static_cast<double>(plan.matrices()) >= tuning::long_product_work;
  if (has_library) return is_long && results <= tuning::few_results_for_blas;
  return (is_long || plan.depth > tuning::own_product_depth) &&
         (results <= tuning::few_results || plan.rows() == 1 || plan.cols() == 1);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
