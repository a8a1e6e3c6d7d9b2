#!/usr/bin/env bash
# CPU seconds that a vector add takes to compile, beside the same program in Thrust.
# Usage: compile_time.sh [ROUNDS]. Each program's best round counts; a busy machine needs several.
set -euo pipefail
rounds=${1:-1}
include=$(cd "$(dirname "$0")/../include" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

cat >thrust.cu <<'END'
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>
int main() {
  thrust::device_vector<int> x(4096), y(4096, 1), z(4096);
  thrust::sequence(x.begin(), x.end());
  thrust::transform(x.begin(), x.end(), y.begin(), z.begin(), cuda::std::plus<int>());
  return z[0];
}
END

# Usage: program HEADER STATEMENTS
program() {
  cat <<END
#include <$1>
namespace ga = gpuarray;
int main() {
  auto x = ga::arange<int>(4096), y = ga::ones<int>(4096);
  ga::device_array<int> z = x + y;
  $2
  return z(0).item();
}
END
}
program gpuarray/core.hpp '' >core.cu
program gpuarray.hpp '' >whole.cu
program gpuarray/core.hpp "$(for op in - '*' '&' '|' ^; do echo "z = x $op y; z = (x $op y) + 1;"; done)" >more.cu

# Usage: compile NAME. A name that starts with jit_ is for g++ and gpuarray::jit.
compile() {
  if [[ $1 == jit_* ]]; then
    g++ -std=c++20 -O3 -DGPUARRAY_BACKEND_CUDA -DGPUARRAY_JIT -I"$include" \
      -I"$(dirname "$(command -v nvcc)")/../include" -x c++ -c "${1#jit_}.cu"
  else
    nvcc -std=c++20 -O3 -arch=sm_90 -I"$include" -c "$1.cu"
  fi
}

TIMEFORMAT='%U %S'
for _ in $(seq "$rounds"); do
  for name in thrust core whole more jit_core jit_whole jit_more; do
    echo "$name $({ time compile $name; } 2>&1)"
  done
done | awk '
  !($1 in seconds) || $2 + $3 < seconds[$1] { seconds[$1] = $2 + $3 }
  function show(what, time, target) {
    printf "%-26s %5.2f s  %5.3f of Thrust, target %s\n", what, time, time / seconds["thrust"], target
  }
  END {
    printf "%-26s %5.2f s\n", "Thrust", seconds["thrust"]
    show("<gpuarray/core.hpp>", seconds["core"], 0.78)
    show("<gpuarray.hpp>", seconds["whole"], 1.45)
    show("each further expression", (seconds["more"] - seconds["core"]) / 10, 0.05)
    show("jit, <gpuarray/core.hpp>", seconds["jit_core"], 0.3)
    show("jit, <gpuarray.hpp>", seconds["jit_whole"], "none")
    show("jit, each further one", (seconds["jit_more"] - seconds["jit_core"]) / 10, "none")
  }'
