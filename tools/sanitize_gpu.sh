#!/bin/sh
# usage: tools/sanitize_gpu.sh [BUILD [CASES]]
# Runs random calls on the GPU under compute-sanitizer's memcheck and racecheck. BUILD is a folder made by `make tests`.
# OPERATIONS may name some, as the harness does; the default is all.
set -eu
build=${1:-build} cases=${2:-32}
export SAMEBITS_CACHE="$build/tests/kernel-cache"
operations=${OPERATIONS:-$(sed -n 's/^ *X([A-Z_]*, \([a-z_]*\)).*/\1/p' "$(dirname "$0")/../tests/operations/list.h")}

for tool in memcheck racecheck; do
  for operation in $operations; do echo "$tool $operation"; done
done | xargs -L 1 -P "$(nproc)" sh -c '
  # The library asks the driver about every address, so a failed driver call is no fault in itself.
  status=0
  report=$(compute-sanitizer --tool "$2" --error-exitcode 1 --report-api-errors no \
    "$0/tests/harness" --target cuda --operation "$3" --cases "$1" --size-bits 20 2>&1) || status=1
  echo "$report" | sed "s/^/$2 $3: /"
  exit $status' "$build" "$cases"
