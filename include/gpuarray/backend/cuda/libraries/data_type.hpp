#pragma once

#include <library_types.h>

#include <type_traits>

#include <gpuarray/types/element.hpp>

namespace GPUARRAY_NAMESPACE::detail::backend {

/// What cuBLAS, cuSOLVER and cuSPARSE call a floating or complex type.
template <class T>
  requires is_inexact<T>
inline constexpr cudaDataType data_type =
    std::is_same_v<T, half>       ? CUDA_R_16F
    : std::is_same_v<T, bfloat16> ? CUDA_R_16BF
    : sizeof(real_t<T>) == 4      ? (is_complex<T> ? CUDA_C_32F : CUDA_R_32F)
                                  : (is_complex<T> ? CUDA_C_64F : CUDA_R_64F);

}  // namespace GPUARRAY_NAMESPACE::detail::backend
