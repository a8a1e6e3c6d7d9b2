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
filters=("--test-suite-exclude=large,holds,repetitive,whole GPU,CUDA errors")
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
  [racecheck]='--kernel-name kns=gpuarray --kernel-name-exclude kns=_ZN3cub --racecheck-num-workers 2'
  [synccheck]='')
for tool in "${tools[@]}"; do
  [[ -v planted[$tool] ]] || { echo "$tool is not one of ${!planted[*]}" >&2 && exit 2; }
done

# Leaves TOOL.NAME.log, and in TOOL.NAME.status the exit code and the seconds taken.
run() {
  local tool=$1 name=$2 start=$SECONDS status=0 flags
  shift 2
  read -ra flags <<<"${options[$tool]}"
  # Each process needs a port of its own, and by default only ten are tried.
  timeout --kill-after 10 "$limit" "$sanitizer" --tool "$tool" "${flags[@]}" --error-exitcode 99 \
    --suppressions "$(dirname "$0")/cuda/cusolver_reads.xml" \
    --max-connections $((4 * jobs + 10)) --print-limit 20 --num-callers-host 12 \
    "$binary" --no-colors --duration "$@" >"$logs/$tool.$name.log" 2>&1 || status=$?
  echo "$status $((SECONDS - start))" >"$logs/$tool.$name.status"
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

# Prints the tool's line, its slow cases, and what went wrong.
report() {
  local tool=$1 shards=$2 status seconds total=0 longest=0 failed=() shard log
  for ((shard = 0; shard < shards; ++shard)); do
    read -r status seconds <"$logs/$tool.$shard.status"
    log=$logs/$tool.$shard.log
    total=$((total + seconds))
    longest=$((seconds > longest ? seconds : longest))
    ((status == 0)) && grep -q 'SUMMARY: 0 ' "$log" && grep -q 'Status: SUCCESS' "$log" ||
      failed+=("$shard")
  done
  local verdict=clean
  if ((${#failed[@]} > 0)); then
    verdict="FAILED in ${#failed[@]} of $shards shards"
  elif ! grep -q "${planted[$tool]}" "$logs/$tool.planted.log"; then
    verdict="FAILED to report the planted fault, see $logs/$tool.planted.log"
  fi
  printf '%-10s %s: %d cases, %d s over all shards, %d s in the longest\n' \
    "$tool" "$verdict" "$cases" "$total" "$longest"
  for ((shard = 0; shard < shards; ++shard)); do cat "$logs/$tool.$shard.log"; done |
    awk '/^[0-9.]+ s: / && $1 >= 20 { print "  slow: " $0 }'
  for shard in "${failed[@]}"; do
    read -r status seconds <"$logs/$tool.$shard.status"
    log=$logs/$tool.$shard.log
    ((status != 124)) || status="124, out of time"
    echo "  $log (exit code $status)"
    grep -E '^=+ ([^ ]|    (at|and) )|ERROR:' "$log" | grep -v COMPUTE-SANITIZER |
      cut -c -200 | awk '!seen[$0]++ && ++shown <= 6 { print "    " $0 }' || true
  done
  [[ $verdict == clean ]]
}

cases=$("$binary" --no-colors --count "${filters[@]}" | sed -n 's/.*current filters: //p')
((cases > 0)) || { echo "no test case passes the filters" >&2 && exit 2; }
shards=$((shards < cases ? shards : cases))
mkdir -p "$logs"
cat <<END
Left out: the suites 'large' (gigabytes), 'holds' (they stall a stream), 'repetitive' (minutes
under these tools), 'whole GPU' (they use up or measure its free memory) and 'CUDA errors' (they
make calls fail on purpose).
racecheck skips the kernels of NVIDIA's libraries, and initcheck the reads of some of cuSOLVER's.
The property tests draw $GPUARRAY_PROPERTY_CASES cases beside their fixed shapes. Logs go to $logs.
END

# Processes take turns on a GPU, which can make each wait hundreds of times as long. So only
# racecheck, which needs the cores, runs several.
result=0
for tool in "${tools[@]}"; do
  parts=1
  [[ $tool != racecheck ]] || parts=$shards
  for ((shard = parts - 1; shard >= 0; --shard)); do
    start "$tool" "$shard" "${filters[@]}" \
      --first=$((shard * cases / parts + 1)) --last=$(((shard + 1) * cases / parts))
  done
  wait
  running=0
  run "$tool" planted --no-skip --test-case="a planted fault for $tool*"
  report "$tool" "$parts" || result=1
done
echo "$SECONDS s in all"
exit "$result"
