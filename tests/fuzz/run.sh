#!/usr/bin/env bash
# Fuzzes the file parsers under the address and undefined-behaviour sanitizers. It needs clang with
# libFuzzer, NumPy and safetensors.
# Usage: run.sh FOLDER [LIBFUZZER_OPTION...], such as -max_total_time=1800
set -euo pipefail
here=$(dirname "$0")
folder=$1
shift

python3 "$here/seeds.py" "$folder/corpus"
"${CLANG:-clang++-19}" -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined \
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -I"$here/../../include" "$here/parsers.cpp" \
  -lz -o "$folder/parsers"
"$folder/parsers" "$folder/corpus" -artifact_prefix="$folder/" -max_len=2048 -malloc_limit_mb=64 \
  -timeout=60 -use_value_profile=1 -print_final_stats=1 "$@"
