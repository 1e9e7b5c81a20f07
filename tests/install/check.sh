#!/bin/sh
# usage: check.sh PART, with the environment that CMakeLists.txt gives it.
set -eu
part=$1
prefix=$WORK/moved
libraries=$prefix/$LIBDIR
CXX=${CXX:-c++}

skip() { echo "skipped: $1" && exit 77; }
fail() { echo "FAILED: $1" && exit 1; }
need() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

# The copy is moved after it is installed, so nothing in it may depend on where it was.
copy() {
  rm -rf "$WORK"
  DESTDIR='' "$CMAKE" --install "$BUILD" --prefix "$WORK/installed"
  mv "$WORK/installed" "$prefix"
}

# Each library defines the functions that the header declares, and no other name.
exports() {
  need nm
  # Without body.h, whose functions are inline.
  "$CC" -E -I"$prefix/include" -DSAMEBITS_BODY_H -include samebits/partial.h -include samebits/group.h \
    "$prefix/include/samebits/define.h" |
    grep -o 'sb_[a-z0-9_]*(' | tr -d '(' | sort -u >declared
  [ -s declared ] || fail "found no function in the header"
  nm --dynamic --defined-only "$libraries/libsamebits.so" | awk 'NF == 3 { print $3 }' | sort >shared
  nm --extern-only --defined-only "$libraries/libsamebits.a" | awk 'NF == 3 { print $3 }' | sort >static
  for library in shared static; do diff declared $library || fail "the $library library and the header differ"; done
}

dependencies() {
  need readelf
  LC_ALL=C readelf --dynamic "$libraries/libsamebits.so" >dynamic
  grep -q 'SONAME.*libsamebits\.so\.[0-9]' dynamic || fail "the shared library's name has no version"
  grep -q NODELETE dynamic || fail "dlclose could unload the library under its own threads"
  if grep NEEDED dynamic | grep -Ev '\[(lib(c|m|dl|pthread)\.so|ld-linux)'; then fail "it needs more than libc"; fi
}

pack_command() {
  "$prefix/$BINDIR/samebits-pack" --output pack absent 2>said && fail "samebits-pack took a record that is not there"
  grep -q 'cannot read absent' said || fail "samebits-pack said: $(cat said)"
}

# The static program runs where it cannot find the shared library.
run_programs() {
  expected='3 4 8 9 14'
  [ "$(LD_LIBRARY_PATH=$libraries ./shared)" = "$expected" ] || fail "the shared program did not print $expected"
  [ "$(./static)" = "$expected" ] || fail "the static program did not print $expected"
  grep -q 'libsamebits\.so' shared || fail "the shared program does not use the shared library"
  if grep -q 'libsamebits\.so' static; then fail "the static program uses the shared library"; fi
}

# usage: by_cmake COMPILER LANGUAGE EXTENSION
by_cmake() {
  need "$1"
  cp "$SOURCE/examples/cumsum.c" "program.$3"
  "$CMAKE" -S "$SOURCE/tests/install/consumer" -B . -DCMAKE_PREFIX_PATH="$prefix" -DVERSION="$VERSION" \
    -DLANGUAGE="$2" -DCMAKE_"$2"_COMPILER="$1" -DPROGRAM="$PWD/program.$3"
  "$CMAKE" --build .
  run_programs
}

# usage: by_pkg_config COMPILER OPTION...
by_pkg_config() {
  need "$1"
  need pkg-config
  export PKG_CONFIG_LIBDIR="$libraries/pkgconfig" PKG_CONFIG_PATH=''
  pkg-config --exact-version="$VERSION" samebits
  set -- "$@" -Wall -pedantic -Werror "$SOURCE/examples/cumsum.c"
  # pkg-config escapes spaces for a shell to read.
  eval '"$@"' -o shared "$(pkg-config --cflags --libs samebits)"
  eval '"$@"' -o static "$(pkg-config --static --cflags --libs samebits | sed 's/ -lsamebits/ -l:libsamebits.a/')"
  run_programs
}

need_mpi() { [ -e "$libraries/libsamebits_mpi.so" ] || skip "no MPI was found"; }

mpi_exports() {
  need_mpi
  need nm
  grep -o 'sb_mpi_[a-z_]*(' "$prefix/include/samebits/mpi.h" | tr -d '(' | sort >declared
  nm --dynamic --defined-only "$libraries/libsamebits_mpi.so" | awk 'NF == 3 { print $3 }' | sort >shared
  diff declared shared || fail "the shared library and the header differ"
}

run_mpi_programs() {
  LD_LIBRARY_PATH=$libraries sh "$SOURCE/tools/on_ranks.sh" 2 ./shared | grep '^samebits: ' >shared.said
  sh "$SOURCE/tools/on_ranks.sh" 1 ./static | grep '^samebits: ' >static.said
  diff shared.said static.said || fail "the sums of one rank and of two differ"
  if grep -q 'libsamebits\(_mpi\)*\.so' static; then fail "the static program uses a shared library"; fi
}

mpi_cmake() {
  need_mpi
  "$CMAKE" -S "$SOURCE/tests/install/mpi_consumer" -B . -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_COMPILER="$CC" \
    -DMPI_C_COMPILER="$MPICC" -DPROGRAM="$SOURCE/examples/mpi_sum.c"
  "$CMAKE" --build .
  run_mpi_programs
}

mpi_pkg_config() {
  need_mpi
  need pkg-config
  export PKG_CONFIG_LIBDIR="$libraries/pkgconfig" PKG_CONFIG_PATH=''
  set -- "$MPICC" -std=c99 -Wall -Werror "$SOURCE/examples/mpi_sum.c"
  eval '"$@"' -o shared "$(pkg-config --cflags --libs samebits-mpi)"
  eval '"$@"' -o static "$(pkg-config --static --cflags --libs samebits-mpi | sed 's/ -l\(samebits[_a-z]*\)/ -l:lib\1.a/g')"
  run_mpi_programs
}

[ -z "$NOT_APPLICABLE" ] || skip "$NOT_APPLICABLE"
[ "$part" = copy ] || { mkdir -p "$WORK/$part" && cd "$WORK/$part"; }
case $part in
  copy | exports | dependencies | pack_command | mpi_exports | mpi_cmake | mpi_pkg_config) $part ;;
  cmake_c) by_cmake "$CC" C c ;;
  cmake_cxx) by_cmake "$CXX" CXX cpp ;;
  pkg_config_c) by_pkg_config "$CC" -std=c99 ;;
  pkg_config_cxx) by_pkg_config "$CXX" -std=c++11 -x c++ ;;
  *) fail "there is no part named $part" ;;
esac
