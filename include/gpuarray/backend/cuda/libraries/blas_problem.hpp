#pragma once

#include <cublasLt.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include <gpuarray/backend/cuda/check.hpp>
#include <gpuarray/backend/cuda/product_tuning.hpp>
#include <gpuarray/plan/product_plan.hpp>

// A product in cuBLASLt's terms. Its matrices are column-major, so it computes our row-major
// c = a @ b as D = A @ B with A = b, B = a and D = c. Our addend is its C, or its bias.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline void check(cublasStatus_t status, const char* attempt) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  cudaGetLastError();
  const std::string cause = message(attempt, ": ", cublasLtGetStatusString(status), " (",
                                    cublasLtGetStatusName(status), ")");
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw out_of_memory(cause);
  throw device_error(cause, status);
}

/// Everything that the choice of an algorithm depends on.
struct blas_problem {
  struct matrices {
    bool transposed;
    std::int64_t leading;
    std::int64_t batch_stride;
    std::uint32_t alignment;

    bool operator==(const matrices&) const = default;
  };

  std::int64_t rows;
  std::int64_t cols;
  std::int64_t depth;
  std::int32_t batch;
  bool is_listed;  // whether the matrices are given by lists of addresses, and not by a stride
  cudaDataType_t input;
  cudaDataType_t output;
  cublasComputeType_t compute;
  cublasLtEpilogue_t epilogue;
  std::uint32_t bias_alignment;  // 0 without a bias
  matrices operands[product_plan::operand_count];

  bool operator==(const blas_problem&) const = default;
};

/// In bytes, of every matrix of the operand.
inline std::uint32_t alignment_of(const strided_operand& operand) {
  std::int64_t bits = operand.origin | 256;
  for (int axis = product_plan::batch_axis; axis < operand.strides.size(); ++axis) {
    bits |= operand.strides[axis] * operand.itemsize;
  }
  return static_cast<std::uint32_t>(bits & -bits);
}

/// Whether the addend is one contiguous row for the whole result, and can take the bias's place.
inline bool addend_is_bias(const product_plan& plan) {
  const dims& strides = plan.loops.operands[product_plan::addend].strides;
  bool is_row = plan.bias == nullptr && plan.rule.beta == 1 && strides[product_plan::col_axis] == 1;
  for (int axis = product_plan::row_axis; axis < strides.size(); ++axis) {
    is_row = is_row && strides[axis] == 0;
  }
  // A single row goes in as C: before CUDA 12.8, the bias of a vector could come out wrong.
  return is_row && plan.rows() > 1;
}

inline cublasLtEpilogue_t epilogue_for(activation activate, bool bias) {
  if (activate == activation::relu)
    return bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  if (activate == activation::gelu)
    return bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
  return bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

/// The first cuBLASLt that takes lists of addresses. The one that is loaded may predate its header.
inline constexpr std::size_t first_blas_with_lists = 120900;

/// Whether a batch with several axes can, and should, be one call with lists of addresses. Those
/// take no bias and no activation. cuBLAS cannot see how they are aligned, so they must suit any
/// algorithm.
inline bool suits_lists(const product_plan& plan) {
  bool suits = plan.matrices() / plan.batch() >= tuning::listed_least_calls &&
               plan.matrices() <= INT32_MAX &&
               plan.matrix_work() * static_cast<double>(plan.batch()) <= tuning::listed_most_work &&
               plan.rule.activate == activation::none && plan.bias == nullptr &&
               !addend_is_bias(plan);
  for (const strided_operand& each : plan.loops.operands) suits = suits && alignment_of(each) >= 16;
  return suits &&
         min_of<std::size_t>(CUBLAS_VERSION, cublasLtGetVersion()) >= first_blas_with_lists;
}

inline cublasComputeType_t compute_type_for(cudaDataType_t input, precision accuracy) {
  if (input == CUDA_R_64F || input == CUDA_C_64F) return CUBLAS_COMPUTE_64F;
  const bool is_float = input == CUDA_R_32F || input == CUDA_C_32F;
  return is_float && accuracy == precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                 : CUBLAS_COMPUTE_32F;
}

/// Empty if cuBLASLt cannot express the plan.
inline std::optional<blas_problem> describe_problem(const product_plan& plan, cudaDataType_t input,
                                                    cudaDataType_t output) {
  // Before CUDA 13.4, a product with a vector can fault beyond 2^31 outputs.
  if (plan.batch() > INT32_MAX || plan.rows() > INT32_MAX || plan.cols() > INT32_MAX)
    return std::nullopt;
  // Its GELU loses all digits of small negative results, which only 16-bit products can afford.
  const bool is_wide = input == CUDA_R_32F || input == CUDA_R_64F;
  if (is_wide && plan.rule.activate == activation::gelu) return std::nullopt;
  // Complex products have no epilogue.
  const bool is_real = input != CUDA_C_32F && input != CUDA_C_64F;
  if (!is_real && plan.bias != nullptr) return std::nullopt;
  const bool moves_addend = is_real && addend_is_bias(plan);
  const strided_operand bias =
      moves_addend ? plan.loops.operands[product_plan::addend]
                   : strided_operand{reinterpret_cast<std::intptr_t>(plan.bias), 1, {}};
  blas_problem problem{plan.rows(),
                       plan.cols(),
                       plan.depth,
                       static_cast<std::int32_t>(plan.batch()),
                       false,
                       input,
                       output,
                       compute_type_for(input, plan.rule.accuracy),
                       epilogue_for(plan.rule.activate, bias.origin != 0),
                       bias.origin != 0 ? alignment_of(bias) : 0,
                       {}};
  for (const auto k : {product_plan::c, product_plan::a, product_plan::b, product_plan::addend}) {
    const bool is_factor = k == product_plan::a || k == product_plan::b;
    const auto source = !is_factor && (moves_addend || plan.rule.beta == 0) ? product_plan::c : k;
    const auto form = plan.for_blas(source);
    if (!form || (form->transposed && !is_factor)) return std::nullopt;
    problem.operands[k] = {form->transposed, form->leading,
                           plan.stride(source, product_plan::batch_axis),
                           alignment_of(plan.loops.operands[source])};
  }
  return problem;
}

// cuBLASLt's descriptors are plain data when initialised in place: there is nothing to destroy.

inline void init_operation(cublasLtMatmulDescOpaque_t& operation, const blas_problem& problem,
                           const void* bias) {
  const auto set = [&](cublasLtMatmulDescAttributes_t which, auto value) {
    check(
        cublasLtMatmulDescSetAttribute(&operation, which, static_cast<void*>(&value), sizeof value),
        "describing a product");
  };
  const auto transposition = [&](product_plan::operand k) {
    return problem.operands[k].transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const bool is_short = problem.input == CUDA_R_16F || problem.input == CUDA_R_16BF;
  const cudaDataType_t scale = is_short ? CUDA_R_32F : problem.input;
  check(cublasLtMatmulDescInit(&operation, problem.compute, scale), "describing a product");
  set(CUBLASLT_MATMUL_DESC_TRANSA, transposition(product_plan::b));
  set(CUBLASLT_MATMUL_DESC_TRANSB, transposition(product_plan::a));
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, problem.epilogue);
  if (problem.bias_alignment != 0) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
}

inline void init_layout(cublasLtMatrixLayoutOpaque_t& layout, const blas_problem& problem,
                        product_plan::operand k) {
  const auto set = [&](cublasLtMatrixLayoutAttribute_t which, auto value) {
    check(cublasLtMatrixLayoutSetAttribute(&layout, which, &value, sizeof value),
          "describing a matrix");
  };
  const blas_problem::matrices& stored = problem.operands[k];
  const std::int64_t rows = k == product_plan::b ? problem.depth : problem.rows;
  const std::int64_t cols = k == product_plan::a ? problem.depth : problem.cols;
  const bool is_factor = k == product_plan::a || k == product_plan::b;
  check(cublasLtMatrixLayoutInit(&layout, is_factor ? problem.input : problem.output,
                                 stored.transposed ? rows : cols, stored.transposed ? cols : rows,
                                 stored.leading),
        "describing a matrix");
  set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, problem.batch);
  set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stored.batch_stride);
#if CUBLAS_VERSION >= 120900
  if (problem.is_listed) set(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, CUBLASLT_BATCH_MODE_POINTER_ARRAY);
#endif
}

inline void init_preference(cublasLtMatmulPreferenceOpaque_t& preference,
                            const blas_problem& problem) {
  const auto set = [&](cublasLtMatmulPreferenceAttributes_t which, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(&preference, which, &value, sizeof value),
          "choosing a product's algorithm");
  };
  check(cublasLtMatmulPreferenceInit(&preference), "choosing a product's algorithm");
  set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, tuning::blas_workspace_bytes);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, problem.operands[product_plan::b].alignment);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, problem.operands[product_plan::a].alignment);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, problem.operands[product_plan::addend].alignment);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, problem.operands[product_plan::c].alignment);
  // The other schemes would add up partial sums in 16 bits.
  if (problem.output == CUDA_R_16F || problem.output == CUDA_R_16BF) {
    set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
  }
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
