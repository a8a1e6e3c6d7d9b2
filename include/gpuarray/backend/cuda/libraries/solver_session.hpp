#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include <gpuarray/backend/cuda/libraries/blas_problem.hpp>
#include <gpuarray/backend/cuda/libraries/data_type.hpp>
#include <gpuarray/backend/cuda/solver_tuning.hpp>
#include <gpuarray/backend/workspace.hpp>
#include <gpuarray/plan/matrices.hpp>

// The handles of cuSOLVER and cuBLAS, and the forms in which they take types, buffers and batches.
namespace GPUARRAY_NAMESPACE::detail::backend {

template <class T>
using vendor_t = decltype(for_type<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));

template <class T>
vendor_t<T>* for_vendor(T* elements) {
  return reinterpret_cast<vendor_t<T>*>(elements);
}

template <class T>
vendor_t<T> vendor_number(float value) {
  return for_type<T>(value, double{value}, cuComplex{value, 0}, cuDoubleComplex{value, 0});
}

/// How many matrices of this side one batched call takes, or 1 if a loop is faster.
inline std::int64_t batch_size(std::int64_t count, std::int64_t side) {
  if (side > tuning::batched_most_side || side > count * tuning::batched_side_for_each_matrix) {
    return 1;
  }
  return min_of(min_of(count, tuning::batched_most_matrices),
                tuning::batched_most_elements / (side * side));
}

/// Its borrower must wait for the stream before giving it back: running work uses the handles' own
/// device memory, and may use the host buffer.
class solver_session {
 public:
  using key_type = int;
  static constexpr int most_cached = 4;
  static constexpr bool is_recordable = false;
  static constexpr bool holds_memory = true;

  explicit solver_session(key_type /*any*/) {
    cusolverDnHandle_t dense = nullptr;
    check_solver(cusolverDnCreate(&dense));
    dense_.reset(dense);
    check_solver(cusolverDnSetDeterministicMode(dense, CUSOLVER_DETERMINISTIC_RESULTS));
    cusolverDnParams_t options = nullptr;
    check_solver(cusolverDnCreateParams(&options));
    options_.reset(options);
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas), "starting cuBLAS");
    blas_.reset(blas);
  }

  /// `name` is the public call, for errors.
  void begin(const char* name, const queue& on) {
    name_ = name;
    check_solver(cusolverDnSetStream(dense(), on.stream));
    check(cublasSetStream(blas(), on.stream), name);
  }

 protected:
  /// The workspaces of one of cuSOLVER's 64-bit calls.
  struct buffers {
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    void* device = nullptr;
    void* host = nullptr;
  };

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] cusolverDnHandle_t dense() const { return dense_.get(); }
  [[nodiscard]] cusolverDnParams_t options() const { return options_.get(); }
  [[nodiscard]] cublasHandle_t blas() const { return blas_.get(); }

  void check_solver(cusolverStatus_t status) const {
    if (status == CUSOLVER_STATUS_SUCCESS) return;
    cudaGetLastError();
    if (status == CUSOLVER_STATUS_ALLOC_FAILED) {
      throw out_of_memory(message(name_, ": cuSOLVER could not allocate memory"));
    }
    throw device_error(message(name_, ": cuSOLVER failed with cusolverStatus_t ", int{status}),
                       status);
  }

  [[noreturn]] void refuse(const char* what, const char* version) const {
    throw device_error(
        message(name_, ": ", what, " needs CUDA ", version, " or later, and this is ",
                CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10),
        CUSOLVER_STATUS_NOT_SUPPORTED);
  }

  /// Finds memory for the sizes in `wanted`, and says whether this run is the real one.
  bool provide(workspace& room, buffers& wanted) {
    wanted.device = room.take<std::byte>(static_cast<std::int64_t>(wanted.device_bytes));
    if (host_.size() < wanted.host_bytes) host_.resize(wanted.host_bytes);
    wanted.host = host_.data();
    return !room.is_dry_run();
  }

  /// The address of each matrix, on the device. The copy has read the host's list when it returns.
  template <class T>
  static vendor_t<T>** listed(workspace& room, const matrices<T>& stack) {
    auto** const list = room.take<vendor_t<T>*>(stack.count);
    if (room.is_dry_run()) return list;
    std::vector<T*> addresses(stack.count);
    for (std::int64_t k = 0; k < stack.count; ++k) addresses[k] = stack.at(k);
    copy(room.on(), static_cast<void*>(list), static_cast<const void*>(addresses.data()),
         stack.count * std::int64_t{sizeof(T*)});
    return list;
  }

  /// Calls `run(first, size)` for each batch, unless this is the dry run.
  template <class Run>
  static void for_each_batch(const workspace& room, std::int64_t count, std::int64_t size,
                             const Run& run) {
    for (std::int64_t first = 0; first < count && !room.is_dry_run(); first += size) {
      run(first, static_cast<int>(min_of(size, count - first)));
    }
  }

 private:
  struct destroy {
    void operator()(cusolverDnHandle_t handle) const { cusolverDnDestroy(handle); }
    void operator()(cusolverDnParams_t options) const { cusolverDnDestroyParams(options); }
    void operator()(cublasHandle_t handle) const { cublasDestroy(handle); }
  };

  const char* name_ = "starting the solvers";
  std::unique_ptr<std::remove_pointer_t<cusolverDnHandle_t>, destroy> dense_;
  std::unique_ptr<std::remove_pointer_t<cusolverDnParams_t>, destroy> options_;
  std::unique_ptr<std::remove_pointer_t<cublasHandle_t>, destroy> blas_;
  std::vector<std::byte> host_;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
