#pragma once

#include <cusparse.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <gpuarray/backend/cuda/libraries/data_type.hpp>
#include <gpuarray/backend/cuda/stream.hpp>
#include <gpuarray/plan/sparse_product.hpp>

// Products of a sparse matrix and a vector, through cuSPARSE.
namespace GPUARRAY_NAMESPACE::detail::backend {

inline void check(cusparseStatus_t status, const char* attempt) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  cudaGetLastError();
  const std::string cause = message(attempt, ": cuSPARSE: ", cusparseGetErrorString(status));
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) throw out_of_memory(cause);
  throw device_error(cause, status);
}

/// A handle, which serves any matrix.
class sparse_library {
 public:
  sparse_library() { check(cusparseCreate(&handle_), "starting cuSPARSE"); }
  sparse_library(const sparse_library&) = delete;
  sparse_library& operator=(const sparse_library&) = delete;
  ~sparse_library() { cusparseDestroy(handle_); }

  template <class T, class Index>
  [[nodiscard]] std::int64_t workspace_bytes(const sparse_product<T, Index>& product) const {
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, product, &bytes);
    return static_cast<std::int64_t>(bytes);
  }

  template <class T, class Index>
  void run(const queue& on, const sparse_product<T, Index>& product, std::byte* workspace) const {
    check(cusparseSetStream(handle_, on.stream), "choosing a sparse product's stream");
    call(cusparseSpMV, product, workspace);
  }

 private:
  static constexpr const char* attempt = "multiplying by a sparse matrix";

  struct destroy {
    void operator()(cusparseSpMatDescr* matrix) const { cusparseDestroySpMat(matrix); }
    void operator()(cusparseDnVecDescr* vector) const { cusparseDestroyDnVec(vector); }
  };

  template <class T>
  static std::unique_ptr<cusparseDnVecDescr, destroy> describe(std::int64_t size, const T* data) {
    cusparseDnVecDescr_t vector = nullptr;
    check(cusparseCreateDnVec(&vector, size, const_cast<T*>(data), data_type<T>), attempt);
    return std::unique_ptr<cusparseDnVecDescr, destroy>(vector);
  }

  template <class T, class Index>
  static std::unique_ptr<cusparseSpMatDescr, destroy> describe(const sparse_product<T, Index>& of) {
    constexpr cusparseIndexType_t index =
        sizeof(Index) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, of.rows, of.cols, of.entries, const_cast<Index*>(of.starts),
                            const_cast<Index*>(of.columns), const_cast<T*>(of.values), index, index,
                            CUSPARSE_INDEX_BASE_ZERO, data_type<T>),
          attempt);
    return std::unique_ptr<cusparseSpMatDescr, destroy>(matrix);
  }

  /// Of the algorithms for CSR, only the second repeats its bits.
  template <class Function, class T, class Index, class Last>
  void call(Function function, const sparse_product<T, Index>& product, Last last) const {
    const T one = 1;
    const T zero = 0;
    const auto matrix = describe(product);
    const auto x = describe(product.cols, product.x);
    const auto y = describe(product.rows, product.y);
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), x.get(), &zero,
                   y.get(), data_type<T>, CUSPARSE_SPMV_CSR_ALG2, last),
          attempt);
  }

  cusparseHandle_t handle_ = nullptr;
};

}  // namespace GPUARRAY_NAMESPACE::detail::backend
