#!/usr/bin/env bash
# Checks that the public headers stand alone, define nothing twice, and keep core.hpp light.
# Usage: headers.sh [COMPILER_FLAG...], where the flags find DLPack's header if need be.
set -euo pipefail
include=$(cd "$(dirname "$0")/../../include" && pwd)
read -ra mpi <<<"$(mpicc --showme:compile) -DOMPI_SKIP_MPICXX"
flags=(-std=c++20 -I"$include" "${mpi[@]}" "$@")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

for header in "$include"/*.hpp "$include"/gpuarray/*.hpp; do
  echo "#include <${header#"$include"/}>" | tee -a one.cu | c++ "${flags[@]}" -fsyntax-only -x c++ -
done
{ cat one.cu && echo 'int main() {}'; } >two.cu

link_two() {
  "$@" "${flags[@]}" -c one.cu &
  "$@" "${flags[@]}" -c two.cu
  wait $!
  "${linker[@]}" one.o two.o -o program
  echo "headers: two files link with $*"
}
linker=(c++)
link_two c++ -x c++
linker=(nvcc -arch=sm_90)
link_two nvcc -arch=sm_90
link_two nvcc -arch=sm_90 -rdc=true

# A type that only a function returns must tell the back ends apart too.
echo '#include <gpuarray/support/errors.hpp>' | tee maker.cpp >user.cpp
echo 'gpuarray::error make() { return gpuarray::error(""); }' >>maker.cpp
echo 'gpuarray::error make(); int main() { make(); }' >>user.cpp
c++ "${flags[@]}" -c maker.cpp user.cpp
c++ maker.o user.o -o program
nvcc "${flags[@]}" -c user.cpp
if c++ maker.o user.o -o program 2>refusal || ! grep -q 'make\[abi:cuda[0-9]*_v[0-9]*\]' refusal; then
  echo "headers: the linker does not tell the back ends apart" >&2
  exit 1
fi
echo "headers: mixing back ends fails to link"

c++ "${flags[@]}" -Werror -ffast-math -DGPUARRAY_ALLOW_FAST_MATH -fsyntax-only maker.cpp
c++ "${flags[@]}" -Werror -ffast-math -fno-fast-math -fsyntax-only maker.cpp
echo "headers: both ways to end the warning about -ffast-math work"

heavy='/(cub|thrust|cuda/std|gpuarray/io)/|zlib\.h|/fstream|/filesystem'
heavy_headers_in() {
  echo "#include <$1>" >probe.cu
  nvcc "${flags[@]}" -M probe.cu >dependencies
  grep -E "$heavy" dependencies
}
heavy_headers_in gpuarray.hpp >/dev/null # shows that the pattern finds them
if heavy_headers_in gpuarray/core.hpp; then
  echo "headers: core.hpp pulls in those" >&2
  exit 1
fi
echo "headers: core.hpp pulls in no CUB, Thrust or file code"
