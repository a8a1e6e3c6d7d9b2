#!/usr/bin/env bash
# Builds the project beside this script as users would. Usage: check.sh SCRATCH_FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
mkdir -p "$1"
scratch=$(mktemp -d "$(cd "$1" && pwd)/consumer.XXXXXX")
cd "$scratch"

fail() {
  echo "consumer: $*" >&2
  exit 1
}

expect() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(cat "$1")"; }

configure() {
  local name=$1
  shift
  cmake -S "$here" -B "$name" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@" >"$name.log"
  if grep -E ' -W|-Xcompiler' "$name/compile_commands.json"; then
    fail "$name inherits warning flags"
  fi
  if grep -iE 'doctest|benchmark' "$name/CMakeCache.txt"; then
    fail "$name looks for our test dependencies"
  fi
}

check_cpu_program() {
  "$1" input.gz >output
  [[ $(<output) == $'cpu\n104' ]] || fail "$1 printed: $(<output)"
  echo "consumer: $1 works"
}

check_cpu_project() {
  configure "$@"
  expect "$1.log" "using the cpu back end"
  cmake --build "$1" >/dev/null
  check_cpu_program "$1/app"
}

modules="gpuarray::fft;gpuarray::linalg;gpuarray::nn;gpuarray::safetensors;gpuarray::sparse"
modules+=";gpuarray::text"
# Adds a program that links these targets to a project that is configured already.
check_modules() {
  configure "$1" -DMODULES="$2"
  cmake --build "$1" --target modules >/dev/null
  "$1/modules" >output
  expect output "cpu [[ 4.+0.j  2.+0.j]"
  echo "consumer: $1 links $2"
}

# The IDX vector [10, 20, 30, 40].
printf '\0\0\10\1\0\0\0\4\12\24\36\50' | gzip >input.gz

cmake -S "$root" -B gpuarray >/dev/null
cmake --install gpuarray --prefix installed >/dev/null
mv installed "moved prefix"
prefix=-DCMAKE_PREFIX_PATH="$scratch/moved prefix"

check_cpu_project package "$prefix"
check_cpu_project subdirectory -DSUBDIRECTORY="$root" -DGPUARRAY_WITH_CBLAS=OFF
check_cpu_project fetched -DGIT_URL="file://$root" -DGIT_TAG="$(git -C "$root" rev-parse HEAD)"
check_modules subdirectory "$modules"
if cmake package -DMODULES=gpuarray::fft -DGPUARRAY_FFTW_LIBRARY=OFF &>output; then
  fail "gpuarray::fft was linked without FFTW"
fi
expect output libfftw3-dev

# The README's project, as pasted.
readme_block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$root/README.md" | grep -v '^```'; }
mkdir readme
ln -s "$root" readme/gpuarray
readme_block cmake >readme/CMakeLists.txt
readme_block cpp >readme/app.cu
{ cmake -S readme -B readme/build && cmake --build readme/build && readme/build/app; } >output 2>&1 ||
  fail "the README's project fails: $(<output)"
expect output "mean 9.21"
if grep -i warning output; then fail "the README's project warns"; fi
rm readme/gpuarray
echo "consumer: the README's project works"

# The packages, against which the project builds an example in place of its own program.
cpack --config gpuarray/CPackConfig.cmake >/dev/null
tar -xf gpuarray/gpuarray-*.tar.gz --one-top-level=from_tar --strip-components=1
dpkg --extract gpuarray/libgpuarray-dev_*_all.deb from_deb
for unpacked in from_tar from_deb/usr; do
  [[ -f $unpacked/share/doc/gpuarray/docs/guide.md ]] || fail "$unpacked lacks the manual"
  build=${unpacked%/usr}_build
  configure "$build" -DCMAKE_PREFIX_PATH="$scratch/$unpacked" -DEXAMPLE="$root/examples/vector_add.cu"
  expect "$build/CMakeCache.txt" "gpuarray_DIR:PATH=$scratch/$unpacked/"
  cmake --build "$build" --target example >/dev/null
  "$build/example" >output
  expect output "4094 4095 4096]"
  echo "consumer: $build/example works"
done

configure without_zlib "$prefix" -DGPUARRAY_WITH_ZLIB=OFF -DGPUARRAY_WITH_OPENMP=OFF
cmake --build without_zlib >/dev/null
gzip -dc input.gz >input
without_zlib/app input >output
expect output 104
if without_zlib/app input.gz >output; then fail "gzip was read without zlib"; fi
expect output zlib

c++ -std=c++20 -I"$root/include" -x c++ "$here/app.cu" "$here/input.cpp" -lz -o without_cmake
check_cpu_program ./without_cmake
c++ -std=c++20 -I"$root/include" -x c++ "$root/examples/vector_add.cu" -o without_libraries

if ! command -v nvcc >/dev/null; then
  echo "consumer: skipped the CUDA checks, since there is no nvcc"
  exit
fi
expect package.log "enable_language(CUDA)"
cuda=(-DUSE_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES="${CUDAARCHS:-90}")

configure overridden "$prefix" "${cuda[@]}" -DGPUARRAY_BACKEND=cpu
expect overridden.log "using the cpu back end"

configure cuda_subdirectory -DSUBDIRECTORY="$root" "${cuda[@]}"
expect cuda_subdirectory.log "using the cuda back end"

configure cuda_package "$prefix" "${cuda[@]}"
expect cuda_package.log "using the cuda back end"
cmake --build cuda_package >/dev/null
if CUDA_VISIBLE_DEVICES='' cuda_package/app >output; then fail "a CUDA build ran with no GPU"; fi
expect output cuda
expect output "CPU"
echo "consumer: cuda_package/app links, and explains a missing GPU"
check_modules cuda_package "gpuarray::cpu;$modules"

prices=$root/examples/without_nvcc
cmake -S "$prices" -B without_nvcc "$prefix" >/dev/null
cmake --build without_nvcc >/dev/null
if grep CMAKE_CUDA_COMPILER: without_nvcc/CMakeCache.txt; then fail "without_nvcc enables CUDA"; fi
if CUDA_VISIBLE_DEVICES='' without_nvcc/option_prices 2>output; then fail "jit ran with no GPU"; fi
expect output "CPU"
c++ -std=c++20 -I"$root/include" "$prices/option_prices.cpp" -o prices_on_cpu
./prices_on_cpu >output
expect output "simulated [24.58"
expect output "exact     [24.58883544 16.69944841 10.45058357  6.04008813  3.24747742]"
echo "consumer: without_nvcc/option_prices links by g++ alone, and is right on the CPU"
