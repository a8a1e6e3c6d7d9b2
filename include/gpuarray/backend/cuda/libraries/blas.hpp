#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <gpuarray/backend/cuda/device.hpp>
#include <gpuarray/backend/cuda/libraries/blas_problem.hpp>
#include <gpuarray/backend/cuda/libraries/data_type.hpp>
#include <gpuarray/backend/cuda/product_tuning.hpp>
#include <gpuarray/backend/cuda/stream.hpp>

// Products through cuBLASLt. It takes the stream and the workspace with each call, so one handle
// serves all threads and streams of a device, and none of them leaves anything behind.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
inline constexpr bool has_blas = is_inexact<T>;

/// Writes the address of matrix i of operand k to `lists[k * spacing + i]`. It launches a kernel,
/// so it is defined in `product.hpp`.
template <class T, class Output>
void list_addresses(const queue& on, const product_plan& plan, const void** lists,
                    std::int64_t spacing);

/// The current device's handle, which lives as long as one of its calls.
GPUARRAY_SHARED inline std::shared_ptr<cublasLtContext> shared_blas_handle() {
  static auto* const mutex = new std::mutex;
  static auto* const handles = new std::weak_ptr<cublasLtContext>[device_count()];
  const std::lock_guard lock(*mutex);
  std::weak_ptr<cublasLtContext>& known = handles[current_device()];
  std::shared_ptr<cublasLtContext> handle = known.lock();
  if (handle) return handle;
  cublasLtHandle_t made = nullptr;
  check(cublasLtCreate(&made), "starting cuBLAS");
  known = handle = {made, cublasLtDestroy};
  return handle;
}

/// The descriptors of one problem, and the algorithm that cuBLASLt expects to be fastest for it.
class blas_call {
 public:
  using key_type = blas_problem;
  static constexpr int most_cached = 256;
  static constexpr bool is_recordable = true;
  static constexpr bool holds_memory = false;

  blas_call(const blas_problem& problem, const void* bias) : problem_(problem) {
    for (const auto k : {product_plan::c, product_plan::a, product_plan::b, product_plan::addend}) {
      init_layout(layouts_[k], problem, k);
    }
    cublasLtMatmulDescOpaque_t operation;
    init_operation(operation, problem, bias);
    cublasLtMatmulPreferenceOpaque_t preference;
    init_preference(preference, problem);

    constexpr int most = 8;
    cublasLtMatmulHeuristicResult_t best_first[most];
    int found = 0;
    const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
        handle_.get(), &operation, &layouts_[product_plan::b], &layouts_[product_plan::a],
        &layouts_[product_plan::addend], &layouts_[product_plan::c], &preference, most, best_first,
        &found);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_INVALID_VALUE) return;
    check(status, "choosing a product's algorithm");
    for (int i = 0; i < found; ++i) {
      const cublasLtMatmulHeuristicResult_t& next = best_first[i];
      if (next.state != CUBLAS_STATUS_SUCCESS || is_faulty(next.algo)) continue;
      if (!possible_ || (wants_large_tiles() && has_large_tiles(next.algo))) choice_ = next;
      possible_ = true;
    }
  }

  [[nodiscard]] bool is_possible() const { return possible_; }

  /// The lists, if any, come first.
  [[nodiscard]] std::int64_t workspace_bytes() const {
    return list_bytes() + static_cast<std::int64_t>(choice_.workspaceSize);
  }

  /// `work.launch()` gives the queue for each launch.
  template <class T, class Output, class Work, class Finish>
  void run(Work& work, const product_plan& plan, std::byte* workspace,
           const Finish& /*finish*/) const {
    if (problem_.is_listed) {
      const auto** const lists = reinterpret_cast<const void**>(workspace);
      list_addresses<T, Output>(work.launch(), plan, lists, list_spacing());
      // cuBLASLt knows that it works in place by getting the same list twice.
      const bool in_place =
          plan.matrix<void>(product_plan::addend, 0) == plan.matrix<void>(product_plan::c, 0);
      return multiply<T>(work.launch(), plan, workspace + list_bytes(),
                         [&](product_plan::operand k) {
                           const product_plan::operand source =
                               k == product_plan::addend && in_place ? product_plan::c : k;
                           return static_cast<void*>(lists + source * list_spacing());
                         });
    }
    for (std::int64_t first = 0; first < plan.matrices(); first += plan.batch()) {
      multiply<T>(work.launch(), plan, workspace,
                  [&](product_plan::operand k) { return plan.matrix<void>(k, first); });
    }
  }

 private:
  /// It keeps each list, and the workspace behind them, aligned to 256 bytes.
  [[nodiscard]] std::int64_t list_spacing() const { return ceil_div(problem_.batch, 32) * 32; }

  [[nodiscard]] std::int64_t list_bytes() const {
    constexpr std::int64_t for_each_matrix = product_plan::operand_count * sizeof(void*);
    return problem_.is_listed ? list_spacing() * for_each_matrix : 0;
  }

  template <class T, class Address>
  void multiply(const queue& on, const product_plan& plan, std::byte* workspace,
                const Address& address_of) const {
    const bool moves_addend = problem_.bias_alignment != 0 && plan.bias == nullptr;
    const auto alpha = convert<compute_t<T>>(plan.rule.alpha);
    const auto beta = convert<compute_t<T>>(moves_addend ? 0 : plan.rule.beta);
    void* const c = address_of(product_plan::c);
    const void* const addend = address_of(product_plan::addend);
    // It holds the bias's address, so threads cannot share it.
    cublasLtMatmulDescOpaque_t operation;
    init_operation(operation, problem_, moves_addend ? addend : plan.bias);
    check(cublasLtMatmul(handle_.get(), &operation, &alpha, address_of(product_plan::b),
                         &layouts_[product_plan::b], address_of(product_plan::a),
                         &layouts_[product_plan::a], &beta, moves_addend ? c : addend,
                         &layouts_[product_plan::addend], c, &layouts_[product_plan::c],
                         &choice_.algo, workspace, choice_.workspaceSize, on.stream),
          "multiplying matrices");
  }

  static std::int32_t setting(const cublasLtMatmulAlgo_t& algorithm,
                              cublasLtMatmulAlgoConfigAttributes_t which) {
    std::int32_t value = 0;
    std::size_t written = 0;
    check(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, which, &value, sizeof value, &written),
          "inspecting a product's algorithm");
    return value;
  }

  /// From CUDA 12.6 on, algorithm 66 can go wrong if it splits the depth unevenly, or if a row is
  /// 2 GiB long. Until 13.2, on capability 10 and 11, it also can beside other kernels.
  [[nodiscard]] bool is_faulty(const cublasLtMatmulAlgo_t& algorithm) const {
    if (setting(algorithm, CUBLASLT_ALGO_CONFIG_ID) != 66) return false;
    const std::int32_t splits = setting(algorithm, CUBLASLT_ALGO_CONFIG_SPLITK_NUM);
    bool has_long_rows = false;
    for (const auto& each : problem_.operands)
      has_long_rows = has_long_rows || each.leading > INT32_MAX / 4;
    return (splits > 1 && problem_.depth % splits != 0) || has_long_rows ||
           shares_tensor_memory_badly();
  }

  static bool shares_tensor_memory_badly() {
    const int major = attribute(cudaDevAttrComputeCapabilityMajor, current_device());
    return (major == 10 || major == 11) && cublasLtGetCudartVersion() < 13020;
  }

  static bool has_large_tiles(const cublasLtMatmulAlgo_t& algorithm) {
    const std::int32_t tile = setting(algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID);
    return tile == CUBLASLT_MATMUL_TILE_256x128 || tile == CUBLASLT_MATMUL_TILE_128x256;
  }

  /// Tiles of odd sizes fill a grid's last wave better, which no longer counts among many waves.
  [[nodiscard]] bool wants_large_tiles() const {
    return problem_.epilogue != CUBLASLT_EPILOGUE_DEFAULT &&
           (problem_.input == CUDA_R_16F || problem_.input == CUDA_R_16BF) &&
           choice_.wavesCount >= tuning::blas_many_waves && !has_large_tiles(choice_.algo);
  }

  std::shared_ptr<cublasLtContext> handle_ = shared_blas_handle();
  blas_problem problem_;
  // cuBLASLt only reads them, but takes them as if it did not.
  mutable cublasLtMatrixLayoutOpaque_t layouts_[product_plan::operand_count] = {};
  cublasLtMatmulHeuristicResult_t choice_{};
  bool possible_ = false;
};

/// Offers the ways to put a row-major `plan` to cuBLASLt as it stands, until `takes(problem)`.
template <class T, class Output, class Takes>
bool offer_blas_problems(const product_plan& plan, const Takes& takes) {
  const auto problem = describe_problem(plan, data_type<T>, data_type<Output>);
  if (!problem) return false;
  if (suits_lists(plan)) {
    blas_problem listed = *problem;
    listed.batch = static_cast<std::int32_t>(plan.matrices());
    listed.is_listed = true;
    if (takes(listed)) return true;
  }
  return takes(*problem);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend
