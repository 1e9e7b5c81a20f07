#!/bin/sh
# Records a program on the CPU, and packs its kernel with a real compiler.
# usage: shipped.sh SHIPPED SAMEBITS_PACK 12|13|hiprtc
# NVRTC_12_LIB and NVRTC_13_LIB name the lib folders of pip's packages, from which other installations are imitated.
set -eu
shipped=$1 command=$2 compiler=$3
work=$(mktemp -d "$(pwd -P)/shipped-XXXXXX")
trap 'rm -rf "$work"' EXIT

skip() { echo "skipped: $1" && exit 77; }
fail() { echo "FAILED: $1" && exit 1; }

# usage: check_pack GPU
check_pack() {
  rm -f "$work/record" "$work/pack"
  SAMEBITS_RECORD=$work/record SAMEBITS_RECORD_FOR=sm_80:108,$1 "$shipped" run
  said=$("$command" --for "${1%:*}" --output "$work/pack" "$work/record" 2>&1) || true
  case $said in *hiprtc*"not found"*) skip "$said" ;; esac
  [ "$said" = "$1: 1 kernel" ] || fail "samebits-pack said: $said"
  grep -q ELF "$work/pack" || fail "the pack holds no binary"
  SAMEBITS_PACK=$work/pack "$shipped" packs | grep "^packs: .* has 1 kernel for $1$" || fail "the pack does not load"
}

# usage: check_layout VARIABLE FOLDER_UNDER_IT
check_layout() (
  mkdir -p "$work/$1/$2"
  for file in "$libraries/libnvrtc.so.$compiler" "$libraries/libnvrtc-builtins.so.$compiler".*; do
    ln "$(realpath "$file")" "$work/$1/$2/${file##*/}" 2>/dev/null || cp "$file" "$work/$1/$2"
  done
  unset LD_LIBRARY_PATH SAMEBITS_NVRTC VIRTUAL_ENV CONDA_PREFIX CUDA_HOME CUDA_PATH
  export "$1=$work/$1"
  found=$("$shipped" nvrtc "$compiler")
  [ "$found" = "$work/$1/$2/libnvrtc.so.$compiler" ] || fail "under $1, NVRTC $compiler was taken from $found"
  check_pack "$gpu"
)

# Each GPU is known to that NVRTC alone.
case $compiler in
  12) libraries=${NVRTC_12_LIB:-} package=cuda_nvrtc gpu=sm_70:80 ;;
  13) libraries=${NVRTC_13_LIB:-} package=cu13 gpu=sm_110:20 ;;
  *) check_pack gfx942:304; exit ;;
esac
[ -e "$libraries/libnvrtc.so.$compiler" ] || skip "NVRTC_${compiler}_LIB names no folder with libnvrtc.so.$compiler"
check_layout VIRTUAL_ENV "lib/python3.12/site-packages/nvidia/$package/lib"
check_layout CUDA_HOME lib64
