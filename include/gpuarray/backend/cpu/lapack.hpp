#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpuarray/backend/cpu/blas_threads.hpp>
#include <gpuarray/plan/matrices.hpp>

// LAPACK's Fortran symbols, with 32-bit integers. They are declared under names of our own, so they
// cannot clash with the user's lapack.h, f77blas.h or mkl.h, whose prototypes all differ.
namespace GPUARRAY_NAMESPACE::detail::backend::lapack {

using routine = void (*)();

#define GPUARRAY_LAPACK(real, complex)         \
  void s##real() __asm__("s" #real "_");       \
  void d##real() __asm__("d" #real "_");       \
  void c##complex() __asm__("c" #complex "_"); \
  void z##complex() __asm__("z" #complex "_"); \
  template <class T>                           \
  inline constexpr routine real = for_type<T>(s##real, d##real, c##complex, z##complex);

GPUARRAY_LAPACK(getrf, getrf)
GPUARRAY_LAPACK(potrf, potrf)
GPUARRAY_LAPACK(trsm, trsm)
GPUARRAY_LAPACK(geqrf, geqrf)
GPUARRAY_LAPACK(orgqr, ungqr)
GPUARRAY_LAPACK(syevd, heevd)
GPUARRAY_LAPACK(gesdd, gesdd)
GPUARRAY_LAPACK(geev, geev)

#undef GPUARRAY_LAPACK

template <class Argument>
const void* by_address(const Argument& argument) {
  static_assert(!std::is_same_v<Argument, std::int64_t>, "LAPACK's integers have 32 bits");
  if constexpr (std::is_pointer_v<Argument>) {
    return argument;
  } else {
    return &argument;
  }
}

/// Fortran takes every argument by address, and then the length of each text. No routine here has
/// more than four texts, and one with fewer never looks at the other lengths.
template <class... Arguments>
void call(routine function, const Arguments&... arguments) {
  using length = std::size_t;
  using signature = void (*)(decltype(by_address(arguments))..., length, length, length, length);
  [[maybe_unused]] const blas_turn turn;
  reinterpret_cast<signature>(function)(by_address(arguments)..., 1, 1, 1, 1);
}

}  // namespace GPUARRAY_NAMESPACE::detail::backend::lapack
