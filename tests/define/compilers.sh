#!/bin/sh
# usage: compilers.sh gcc|clang SOURCE WORK. Builds digest.c as users would, on a processor that can fuse.
set -eu
cc=$1 source=$2
cxx=$(echo "$cc" | sed 's/gcc/g++/; s/clang/clang++/')
mkdir -p "$3" && cd "$3"

skip() { echo "skipped: $1" && exit 77; }
fail() { echo "FAILED: $1" && exit 1; }
for tool in "$cc" "$cxx"; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done

case $(uname -m) in
  x86_64)
    grep -qw fma /proc/cpuinfo && grep -qw avx2 /proc/cpuinfo || skip "this processor lacks FMA or AVX2"
    machine=-march=haswell vector='vmulps.*ymm' ;;
  aarch64) machine=-march=armv8-a vector='fmul.*\.4s' ;;
  *) skip "there are no flags for this processor" ;;
esac

# usage: run NAME COMPILER FLAG...
run() {
  name=$1 compiler=$2 && shift 2
  "$compiler" "$@" $machine -Wall -Wextra -pedantic -Wshadow -Werror -I"$source/include" -S \
    "$source/tests/define/digest.c" -o "$name.s"
  "$compiler" "$name.s" -lm -o "$name"
  "./$name" >"$name.out" 2>"$name.own"
}

same_bits() {
  run "$@"
  diff plain.out "$1.out" || fail "the bits differ with: $*"
  grep -q fused "$1.own" || fail "the rest of the file was not fused, so this shows nothing: $*"
  for loop in compose blend turn; do
    sed -n "/^[_A-Za-z0-9]*sb_loop_${loop}_.*:/,/\.size/p" "$1.s" | grep -q "$vector" ||
      fail "the loop of $loop is not vector code with: $*"
  done
}

refused() {
  if echo '#include <samebits/define.h>' | "$cc" "$@" -I"$source/include" -fsyntax-only -x c - 2>refusal; then
    fail "define.h compiled with $*"
  fi
  grep -q 'samebits: .* Compile this file with' refusal || fail "with $*: $(cat refusal)"
}

version=$("$cc" -dumpversion | cut -d. -f1)
fusing=-ffp-contract=fast # GCC's default, but in the modes of ISO C
[ "$cc" = gcc ] || fusing=-ffp-contract=on # the default since Clang 14

run plain "$cc" -std=c11 -O0 -ffp-contract=off -DSINGLE_STEPS
[ "$(grep -c 'probe 0x0p+0' plain.out)" = 11 ] && grep -q apart plain.own || fail "the plain build fused something"
same_bits as_c "$cc" -std=c11 -O3 $fusing
same_bits as_cxx "$cxx" -x c++ -std=c++11 -O2 $fusing

refused -ffast-math
refused -Ofast
refused -ffinite-math-only
if [ "$cc" = gcc ] && [ "$version" -ge 12 ]; then
  for part in -funsafe-math-optimizations -freciprocal-math -fno-signed-zeros; do refused $part; done
  [ $machine != -march=haswell ] || refused -mfpmath=387
fi

# With this flag Clang may ignore its own pragma. Then the probe must show it.
if [ "$cc" = clang ]; then
  run forced "$cc" -O1 -ffp-contract=fast
  cmp -s plain.out forced.out || ! grep -q 'probe 0x0p+0' forced.out || fail "the probe missed a fused step"
fi
