# Short commands over CMake. Tools that they need and do not find are installed into the build folder.
#
#   make                 the shared and the static library, and samebits_mpi where there is an MPI
#   make demo            samples tokens on every device; NPY=file.npy takes your own logits
#   make test            the tests, on the GPU too if there is one; ARGS go to ctest; PROGRAMS builds only those targets
#   make test-long       more cases, and more of them on the emulator
#   make test-big        sizes past 2^32, which take much memory and time, and the long checks for AMD
#   make test-toolchain  compiles the GPU kernels with NVRTC and hiprtc, which needs no GPU
#   make test-packaging  installs the Python package from the wheel of an sdist and a git URL, which needs PyPI
#   make fuzz            fuzzes the argument checks and each parser for FUZZ_SECONDS; needs Clang with libFuzzer
#   make python          the Python package, for PYTHONPATH=build/python/site; PYTHON names the interpreter
#   make bench           the benchmarks from C, from Python and over MPI; with ARGS, only the first, to which they go
#   make bench-python    the benchmark from Python; ARGS go to it
#   make bench-mpi       the benchmark on 8 ranks, or on RANKS; ARGS go to it
#   make bench-sweep     random cases of every operation, worst first, for some minutes; ARGS go to it
#   make lint            formatting and static analysis; ARGS may name files or folders, and --deep analyses longer
#   make install         into PREFIX, under DESTDIR if that is set
#   make clean           removes the build folder

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
CMAKE_ARGS ?=
PYTHON ?= python3
FUZZ_SECONDS ?= 60
PROGRAMS =

# A file's name reaches the demo through the environment, so that neither make nor the shell interprets it.
override NPY := $(value NPY)
export NPY

# The build that CMake generates takes none of this make's flags and variables, and chooses its own parallelism.
MAKEOVERRIDES :=
unexport MAKEFLAGS MFLAGS MAKELEVEL
.NOTPARALLEL:

with_tools = PATH="$$(cd "$(BUILD)" && pwd)/tools/bin:$$PATH" \
  PYTHONPATH="$$(cd "$(BUILD)" && pwd)/tools/python$${PYTHONPATH:+:$$PYTHONPATH}"
provide = @PYTHON="$(PYTHON)" sh tools/provide.sh "$(BUILD)/tools" $1

# $(call configure,PARTS) turns on those of the optional parts, and turns off the others.
define configure
$(call provide,cmake)
@$(with_tools) cmake -S . -B "$(BUILD)" --log-level=NOTICE \
  $(if $(filter TESTS PYTHON,$1),-DPython3_EXECUTABLE="$$(command -v "$(PYTHON)")") \
  $(foreach part,TESTS BENCH EXAMPLES PYTHON,-DSAMEBITS_$(part)=$(if $(filter $(part),$1),ON,OFF)) $(CMAKE_ARGS)
endef
# With one job to spare, the three large files of CPU kernels end together on two processors.
build = @$(with_tools) MAKEFLAGS=--no-print-directory cmake --build "$(BUILD)" --parallel $$(($(JOBS) + 1)) --target $1
ctest = @export $(with_tools) && cd "$(BUILD)" && ctest --output-on-failure --no-tests=error $1 $(ARGS)

define build_python
$(call configure,PYTHON)
$(call build,python_package)
endef

# Where the package cannot be built, configuring has said why.
define bench_python
$(build_python)
$(call provide,numpy ml_dtypes)
@export $(with_tools) && if [ -d "$(BUILD)/python/site" ]; then \
  PYTHONPATH="$(BUILD)/python/site:$$PYTHONPATH" "$(PYTHON)" bench/python/main.py $(ARGS); fi
endef

.PHONY: library python demo tests test test-long test-big test-toolchain test-packaging fuzz
.PHONY: bench-program bench bench-python bench-sweep bench-mpi lint install clean

library:
	$(call configure)
	$(call build,all)

python:
	$(build_python)

demo:
	$(call configure,EXAMPLES)
	$(call build,demo)
	@"$(BUILD)/examples/demo" "$${NPY:-examples/demo/logits.npy}"

tests:
	$(call configure,TESTS EXAMPLES PYTHON)
	$(call build,$(or $(PROGRAMS),all))

test: tests
	$(if $(PROGRAMS),,$(call provide,numpy ml_dtypes pytest hypothesis scipy))
	$(call ctest,--parallel $(JOBS) --label-exclude 'long|big|toolchain|packaging')

test-long: tests
	$(call provide,numpy ml_dtypes pytest hypothesis scipy)
	$(call ctest,--parallel $(JOBS) --label-regex long)

test-big: tests
	$(call ctest,--label-regex big)

test-toolchain: tests
	$(call ctest,--parallel $(JOBS) --label-regex toolchain)

test-packaging: tests
	$(call provide,numpy ml_dtypes pytest hypothesis)
	$(call ctest,--verbose --label-regex packaging)

# In a build folder of its own, which keeps the corpus and any input that fails.
fuzz: override BUILD := $(BUILD)/fuzz
fuzz: override CMAKE_ARGS += -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DSAMEBITS_FUZZ_SECONDS=$(FUZZ_SECONDS) \
  -DCMAKE_C_FLAGS='-g1 -fsanitize=address,undefined -fno-sanitize-recover=all'
fuzz:
	$(call configure,TESTS)
	$(call build,fuzz)
	$(call ctest,--parallel $(JOBS) --tests-regex big_fuzz)

bench-program:
	$(call configure,BENCH)
	$(call build,bench sweep)

bench: bench-program
	@"$(BUILD)/bench/bench" $(ARGS)
	$(if $(ARGS),,$(bench_python))
	$(if $(ARGS),,@sh "$(BUILD)/bench/mpi/run.sh")

bench-python:
	$(bench_python)

bench-sweep:
	$(call configure,BENCH)
	$(call build,sweep)
	@"$(BUILD)/bench/sweep" $(ARGS)

bench-mpi:
	$(call configure,BENCH)
	$(call build,bench_mpi)
	@sh "$(BUILD)/bench/mpi/run.sh" $(ARGS)

lint:
	$(call configure,TESTS BENCH EXAMPLES PYTHON)
	$(call build,compile_kernels)
	$(call provide,clang-format clang-tidy ruff mypy numpy)
	@$(with_tools) python3 tools/lint.py --jobs $(JOBS) "$(BUILD)" $(ARGS)

install: library
	@$(with_tools) cmake --install "$(BUILD)" --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"
	@[ -n "$$DESTDIR" ] || { folder=$$(sed -n 's|/pkgconfig/samebits\.pc$$||p' "$(BUILD)/install_manifest.txt"); \
	  echo "To build a program, add $$folder/pkgconfig to PKG_CONFIG_PATH, unless pkg-config looks there already."; \
	  echo "To run it, add $$folder to LD_LIBRARY_PATH, or for a folder of the system's run ldconfig."; }

clean:
	rm -rf "$(BUILD)"
