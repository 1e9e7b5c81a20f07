# Short commands over CMake. Tools that they need and do not find are installed into the build folder.
#
#   make                 the shared and the static library
#   make demo            the five operations on every device; NPY=file.npy runs them on your own array
#   make test            the tests, on the GPU too if there is one; ARGS go to ctest
#   make test-big        sizes past 2^32, which take much memory and time
#   make test-toolchain  compiles the GPU kernels with NVRTC and hiprtc, which needs no GPU
#   make bench           the benchmark; ARGS go to it
#   make lint            formatting and static analysis; ARGS may name files or folders
#   make install         into PREFIX, under DESTDIR if that is set
#   make clean           removes the build folder

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
CMAKE_ARGS ?=

# A file's name reaches the demo through the environment, so that neither make nor the shell interprets it.
override NPY := $(value NPY)
export NPY

# The build that CMake generates takes none of this make's flags and variables, and chooses its own parallelism.
MAKEOVERRIDES :=
unexport MAKEFLAGS MFLAGS MAKELEVEL
.NOTPARALLEL:

with_tools = PATH="$$(cd "$(BUILD)" && pwd)/tools/bin:$$PATH"

# $(call configure,PARTS) turns on those of the optional parts, and turns off the others.
define configure
@sh tools/provide.sh "$(BUILD)/tools" cmake
@$(with_tools) cmake -S . -B "$(BUILD)" --log-level=NOTICE \
  $(foreach part,TESTS BENCH EXAMPLES,-DSAMEBITS_$(part)=$(if $(filter $(part),$1),ON,OFF)) $(CMAKE_ARGS)
endef
build = @$(with_tools) MAKEFLAGS=--no-print-directory cmake --build "$(BUILD)" --parallel $(JOBS) --target $1
ctest = @export $(with_tools) && cd "$(BUILD)" && ctest --output-on-failure --no-tests=error $1 $(ARGS)

.PHONY: library demo tests test test-big test-toolchain bench-program bench lint install clean

library:
	$(call configure)
	$(call build,samebits samebits_static)

demo:
	$(call configure,EXAMPLES)
	$(call build,demo)
	@"$(BUILD)/examples/demo" "$${NPY:-examples/demo/probabilities.npy}"

tests:
	$(call configure,TESTS EXAMPLES)
	$(call build,all)

test: tests
	$(call ctest,--parallel $(JOBS) --label-exclude 'big|toolchain')

test-big: tests
	$(call ctest,--label-regex big)

test-toolchain: tests
	$(call ctest,--parallel $(JOBS) --label-regex toolchain)

bench-program:
	$(call configure,BENCH)
	$(call build,bench)

bench: bench-program
	@"$(BUILD)/bench/bench" $(ARGS)

lint:
	$(call configure,TESTS BENCH EXAMPLES)
	$(call build,compile_kernels)
	@sh tools/provide.sh "$(BUILD)/tools" clang-format clang-tidy ruff mypy
	@$(with_tools) python3 tools/lint.py --jobs $(JOBS) "$(BUILD)" $(ARGS)

install: library
	@$(with_tools) cmake --install "$(BUILD)" --prefix "$(PREFIX)"

clean:
	rm -rf "$(BUILD)"
