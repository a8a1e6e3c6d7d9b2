# Only tuned libraries are looked for: the reference BLAS is slower than our own blocked product.
function(_gpuarray_find_cblas found)
  find_library(GPUARRAY_CBLAS_LIBRARY NAMES openblas flexiblas blis DOC "A library with CBLAS")
  find_path(GPUARRAY_CBLAS_INCLUDE_DIR cblas.h
    PATH_SUFFIXES openblas flexiblas blis DOC "The folder of its cblas.h")
  set(works OFF)
  if(GPUARRAY_CBLAS_LIBRARY AND GPUARRAY_CBLAS_INCLUDE_DIR)
    try_compile(works
      SOURCE_FROM_CONTENT cblas.cpp [[
        #include <cblas.h>
        int main() {
          float a = 1, c = 0;
          cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &a, 1, 0, &c, 1);
        }]]
      NO_CACHE
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${GPUARRAY_CBLAS_INCLUDE_DIR}"
      LINK_LIBRARIES "${GPUARRAY_CBLAS_LIBRARY}")
  endif()
  set(${found} ${works} PARENT_SCOPE)
endfunction()
