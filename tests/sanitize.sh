#!/usr/bin/env bash
# Runs the GPU suite under compute-sanitizer, and fails on any finding or failed test.
# Usage: tests/sanitize.sh BINARY [TOOL...] [DOCTEST_OPTION...]
# The environment may set JOBS and SHARDS (both for racecheck), LIMIT (seconds for each
# shard), LOGS (a folder) and COMPUTE_SANITIZER.
set -euo pipefail

(($# > 0)) || { echo "usage: $0 BINARY [TOOL...] [DOCTEST_OPTION...]" >&2 && exit 2; }
binary=$1
shift
tools=()
filters=()
left_out='large,holds,repetitive,whole GPU,CUDA errors'
for argument in "$@"; do
  if [[ $argument == -* ]]; then filters+=("$argument"); else tools+=("$argument"); fi
done
((${#tools[@]} > 0)) || tools=(memcheck initcheck synccheck racecheck) # the slowest last

jobs=${JOBS:-$(nproc)}
shards=${SHARDS:-180}
limit=${LIMIT:-900}
logs=${LOGS:-$(dirname "$binary")/sanitize}
export GPUARRAY_PROPERTY_CASES=${GPUARRAY_PROPERTY_CASES:-100}
# A filled or reused allocation would count as initialised.
export GPUARRAY_POISON=0 GPUARRAY_NO_SPARE_BLOCKS=1
sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin \
  command -v "${COMPUTE_SANITIZER:-compute-sanitizer}") ||
  { echo "compute-sanitizer was not found; set COMPUTE_SANITIZER" >&2 && exit 2; }

# What each tool says of the fault that tests/cuda/planted_faults.cu holds for it.
declare -A planted=([memcheck]='Invalid __global__ write' [racecheck]='Race reported'
  [initcheck]='Uninitialized __global__ memory read' [synccheck]='Barrier error')
# memcheck's search for stream-ordered races does not know that a finished event orders what follows,
# and initcheck does not see the bulk stores with which cuBLAS writes what the host then copies.
declare -A options=([memcheck]='--leak-check full'
  [initcheck]='--check-api-memory-access no'
  [racecheck]='--kernel-name-exclude kns=_ZN3cub --racecheck-num-workers 2' [synccheck]='')
# racecheck takes minutes over cuSOLVER's kernels, so the solvers have a pass that skips them. Other
# cases cannot join it: the 16-bit products of cuBLAS fault when racecheck skips them.
options[racecheck_solvers]="${options[racecheck]} --kernel-name kns=gpuarray"
declare -A suites=([racecheck]="--test-suite-exclude=$left_out,solvers"
  [racecheck_solvers]=--test-suite=solvers)
for tool in "${tools[@]}"; do
  [[ -v planted[$tool] ]] || { echo "$tool is not one of ${!planted[*]}" >&2 && exit 2; }
done

# Leaves PASS.NAME.log, and in PASS.NAME.status the exit code and the seconds taken.
run() {
  local pass=$1 name=$2 start=$SECONDS status=0 flags
  shift 2
  read -ra flags <<<"${options[$pass]}"
  # Each process needs a port of its own, and by default only ten are tried.
  timeout --kill-after 10 "$limit" "$sanitizer" --tool "${pass%_*}" "${flags[@]}" --error-exitcode 99 \
    --suppressions "$(dirname "$0")/cuda/cusolver_reads.xml" \
    --max-connections $((4 * jobs + 10)) --print-limit 20 --num-callers-host 12 \
    "$binary" --no-colors --duration "$@" >"$logs/$pass.$name.log" 2>&1 || status=$?
  echo "$status $((SECONDS - start))" >"$logs/$pass.$name.status"
}

# racecheck sometimes loses track of a launch, and then checks nothing reliably.
run_with_retry() {
  run "$@"
  if grep -q 'failure to track a kernel launch' "$logs/$1.$2.log"; then run "$@"; fi
}

running=0
start() {
  if ((running < jobs)); then ((++running)); else wait -n; fi
  run_with_retry "$@" &
}

# Prints the line of a pass, its slow cases, and what went wrong.
report() {
  local pass=$1 shards=$2 cases=$3 status seconds total=0 longest=0 failed=() shard log
  for ((shard = 0; shard < shards; ++shard)); do
    read -r status seconds <"$logs/$pass.$shard.status"
    log=$logs/$pass.$shard.log
    total=$((total + seconds))
    longest=$((seconds > longest ? seconds : longest))
    ((status == 0)) && grep -q 'SUMMARY: 0 ' "$log" && grep -q 'Status: SUCCESS' "$log" ||
      failed+=("$shard")
  done
  local verdict=clean
  if ((${#failed[@]} > 0)); then
    verdict="FAILED in ${#failed[@]} of $shards shards"
  elif ! grep -q "${planted[${pass%_*}]}" "$logs/$pass.planted.log"; then
    verdict="FAILED to report the planted fault, see $logs/$pass.planted.log"
  fi
  printf '%-18s %s: %d cases, %d s over all shards, %d s in the longest\n' \
    "$pass" "$verdict" "$cases" "$total" "$longest"
  for ((shard = 0; shard < shards; ++shard)); do cat "$logs/$pass.$shard.log"; done |
    awk '/^[0-9.]+ s: / && $1 >= 20 { print "  slow: " $0 }'
  for shard in "${failed[@]}"; do
    read -r status seconds <"$logs/$pass.$shard.status"
    log=$logs/$pass.$shard.log
    ((status != 124)) || status="124, out of time"
    echo "  $log (exit code $status)"
    grep -E '^=+ ([^ ]|    (at|and) )|ERROR:' "$log" | grep -v COMPUTE-SANITIZER |
      cut -c -200 | awk '!seen[$0]++ && ++shown <= 6 { print "    " $0 }' || true
  done
  [[ $verdict == clean ]]
}

count() { "$binary" --no-colors --count "$@" | sed -n 's/.*current filters: //p'; }

all_cases=$(count "${filters[@]}" "--test-suite-exclude=$left_out")
((all_cases > 0)) || { echo "no test case passes the filters" >&2 && exit 2; }
mkdir -p "$logs"
cat <<END
Left out: the suites 'large' (gigabytes), 'holds' (they stall a stream), 'repetitive' (minutes
under these tools), 'whole GPU' (they use up or measure its free memory) and 'CUDA errors' (they
make calls fail on purpose).
racecheck skips the kernels of CUB and cuSOLVER, and initcheck the reads of some of cuSOLVER's.
The property tests draw $GPUARRAY_PROPERTY_CASES cases beside their fixed shapes. Logs go to $logs.
END

# Processes take turns on a GPU, which can make each wait hundreds of times as long. So only
# racecheck, which needs the cores, runs several.
check() {
  local pass=$1 parts=$2 cases shard
  local chosen=("${filters[@]}" "${suites[$pass]:---test-suite-exclude=$left_out}")
  cases=$(count "${chosen[@]}")
  ((cases > 0)) || return 0
  ((parts <= cases)) || parts=$cases
  for ((shard = parts - 1; shard >= 0; --shard)); do
    start "$pass" "$shard" "${chosen[@]}" \
      --first=$((shard * cases / parts + 1)) --last=$(((shard + 1) * cases / parts))
  done
  wait
  running=0
  run "$pass" planted --no-skip --test-case="a planted fault for ${pass%_*}*"
  report "$pass" "$parts" "$cases" || result=1
}

result=0
for tool in "${tools[@]}"; do
  if [[ $tool == racecheck ]]; then
    # It has stalled, and lost track of launches, where several threads launch at once.
    GPUARRAY_THREADS_TAKE_TURNS=1 check racecheck "$shards"
    check racecheck_solvers "$shards"
  else
    check "$tool" 1
  fi
done
echo "$SECONDS s in all"
exit "$result"
