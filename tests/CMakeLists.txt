# Labels:
#   cpu, emulator, gpu   where the test runs
#   reference            the C reference against reference.py
#   threads              what to run under ThreadSanitizer
#   fuzz                 brief runs of libFuzzer, in a build under AddressSanitizer
#   quick                what to run on an emulated processor without AVX
#   long                 what CI runs besides `make test`: more cases, and a second emulator for what has run on one
#   big                  sizes past 2^32, which need 9 GB, or 22 GB of a GPU, and long emulated runs; not part of `make test`

# Builds that agree on both of these share the emulator's kernels, whose compilation is most of its time.
set(SAMEBITS_TEST_CACHE ${CMAKE_CURRENT_BINARY_DIR}/kernel-cache CACHE PATH "Where the tests keep compiled kernels")
set(SAMEBITS_EMULATOR_COMPILER ${CMAKE_C_COMPILER} CACHE FILEPATH "What compiles the emulator's kernels")

# Making cases and their expected results takes far longer than the library's work, which is what sanitizers are for.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  file(GLOB arithmetic_sources harness/*.c reference/*.c support/array.c)
  set_source_files_properties(${arithmetic_sources} PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2")
endif()

# Sanitizers cannot follow the emulator's switches between stacks.
set_source_files_properties(emulator/fiber.c emulator/grid.c emulator/memory.c PROPERTIES
  COMPILE_OPTIONS "-fno-sanitize=all;-O2")

# Optimising vectors that the processor lacks would take longer than the tests run.
set_source_files_properties(support/wide_kernels.c PROPERTIES COMPILE_OPTIONS "-O0;-Wno-psabi")

# The library with its internals, the reference, the emulator, and the makers of random cases.
file(GLOB support_sources CONFIGURE_DEPENDS emulator/*.c harness/*.c operations/*.c reference/*.c support/*.c)
list(FILTER support_sources EXCLUDE REGEX "/(main|as_cuda)\\.c$")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC samebits_objects)
target_compile_definitions(test_support PUBLIC
  TESTS_SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" TESTS_BUILD_FOLDER="${CMAKE_CURRENT_BINARY_DIR}"
  PRIVATE EMULATOR_COMPILER="${SAMEBITS_EMULATOR_COMPILER}"
  EMULATOR_PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/emulator/device.h")
set_target_properties(test_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The library with the emulator as its "cuda", for the Python tests.
add_library(emulated_samebits SHARED emulator/as_cuda.c)
target_link_libraries(emulated_samebits PRIVATE test_support samebits_objects)
target_link_options(emulated_samebits PRIVATE LINKER:-z,nodelete)

file(GLOB suite_sources CONFIGURE_DEPENDS suite/*.c)
add_executable(suite ${suite_sources})
add_executable(harness harness/main.c)
add_executable(digests digests/main.c digests/inputs.c digests/mapped.c digests/ordered.c digests/rows.c)
add_executable(big big/main.c big/blocks.c big/dense.c big/ragged.c big/sorts.c)
foreach(program suite harness digests big)
  target_link_libraries(${program} PRIVATE test_support)
endforeach()

# samebits_test(NAME "LABEL;..." COMMAND...) runs with its caches in the build folder, and may skip itself. The time
# limit only ends a hang.
function(samebits_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(settings SAMEBITS_CACHE=${SAMEBITS_TEST_CACHE} PYTHONDONTWRITEBYTECODE=
               PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/tests/bytecode)
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT "${settings}")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(instruction_sets neon)
else()
  set(instruction_sets sse2 avx2 avx512)
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS operations/list.h)
file(READ operations/list.h operations)
string(REGEX MATCHALL " X\\([A-Z_]+, [a-z_]+" operations "${operations}")
list(TRANSFORM operations REPLACE ".* " "")

# An emulator runs two families of each operation, since compiling kernels takes most of its time. These run on the
# kernels of others, and so get half the cases.
set(thin_operations argmin segment_argmin partition histogram_edges segment_argsort segment_sort_pairs unique
                    bincount_weighted coo_to_csr csr_to_coo csr_transpose take_along_axis)

# These read through maps, where the others use a temporary. The second family of each has maps on one emulator.
set(fused_operations copy scan reduce segment_reduce segment_scan select histogram)

# ctest starts tests in this order until it has timed them, so the longest come first.
foreach(operation IN LISTS operations)
  set(family 16)
  if(operation IN_LIST thin_operations)
    set(family 8)
  endif()
  set(maps 0)
  set(extent long) # harness_hip64 has run each at 64 lanes
  if(operation IN_LIST fused_operations)
    set(maps 99)
    set(extent "")
  endif()
  math(EXPR twice "2 * ${family}")
  math(EXPR half "${family} / 2")
  samebits_test(harness_emu32_${operation} emulator
                harness --target emu32 --operation ${operation} --cases ${twice} --family ${family} --maps 0)
  samebits_test(harness_emu64_${operation} "emulator;${extent}"
                harness --target emu64 --operation ${operation} --cases ${family} --family ${half} --seed 2 --maps ${maps})
  samebits_test(harness_cuda_${operation} gpu harness --target cuda --operation ${operation} --cases 64)
endforeach()
samebits_test(harness_emu32_own_operators emulator harness --target emu32 --operator own --maps 0 --cases 2 --family 1)
# A process compiles one kernel at a time, so these are in parts.
foreach(part RANGE 5)
  samebits_test(harness_cuda_own_operators_${part} gpu
                harness --target cuda --operator own --cases 24 --family 4 --shard ${part}/6)
  samebits_test(harness_cuda_maps_${part} gpu
                harness --target cuda --maps 100 --cases 6 --family 3 --seed 3 --shard ${part}/6)
  samebits_test(digests_cuda_${part} gpu digests cuda ${part}/6)
endforeach()
samebits_test(harness_emu90 "emulator;long" harness --target emu90 --cases 4)
foreach(operation scan reduce segment_scan select argsort) # whose shapes differ most in AMD's rows
  samebits_test(harness_emu942_${operation} "emulator;long"
                harness --target emu942 --operation ${operation} --cases 3)
  samebits_test(harness_emu1100_${operation} "emulator;long"
                harness --target emu1100 --operation ${operation} --cases 3 --seed 2)
endforeach()
samebits_test(suite_emu32 emulator suite emu32)
set_tests_properties(suite_emu32 PROPERTIES COST 20)
samebits_test(suite_emu64 "emulator;long" suite emu64 emulator known_faults lengths long_lines odd_shapes)
foreach(group contexts refusals overlap known_faults lengths long_lines bad_indices conversions float_modes failures
              streams cuda cache threads maps map_functions footprint odd_shapes)
  samebits_test(suite_cuda_${group} gpu suite cuda ${group})
endforeach()
samebits_test(digests_emu32 emulator digests emu32)
samebits_test(digests_emu64 "emulator;long" digests emu64 ${CMAKE_CURRENT_SOURCE_DIR}/digests/digests.txt)

set(seed 0)
foreach(target IN LISTS instruction_sets)
  math(EXPR seed "${seed} + 1")
  samebits_test(harness_${target} cpu harness --target ${target} --cases 40 --seed ${seed})
  samebits_test(harness_${target}_more "cpu;long" harness --target ${target} --cases 40 --seed 3${seed})
  samebits_test(harness_${target}_small "cpu;quick" harness --target ${target} --cases 200 --seed 1${seed} --size-bits 14)
  samebits_test(suite_${target} "cpu;quick" suite ${target} known_faults lengths float_modes map_functions cpu_shapes)
  samebits_test(conversions_${target} cpu suite ${target} conversions)
  samebits_test(digests_${target} "cpu;quick" digests ${target})
endforeach()
samebits_test(harness_wide cpu harness --target wide --cases 150 --seed 4)
samebits_test(suite_wide cpu suite wide known_faults lengths every_pair_of_types map_functions)
samebits_test(suite_cpu cpu suite cpu long_lines contexts refusals overlap bad_indices failures footprint fork maps tasks)
samebits_test(short_lines_cpu "cpu;quick" suite cpu short_lines)
samebits_test(shipping_cpu cpu suite cpu dry_runs packs)
samebits_test(shipping_cuda gpu suite cuda dry_runs packs)
samebits_test(threads_cpu "cpu;threads" suite cpu threads)
samebits_test(threads_harness "cpu;threads" harness --cases 64 --seed 20 --size-bits 16)
samebits_test(threads_emu32 "emulator;threads" suite emu32 threads)
samebits_test(megabytes_cpu cpu big cpu megabytes)
samebits_test(megabytes_cuda gpu big cuda megabytes)
samebits_test(big_harness big harness --cases 32 --size-bits 24)
samebits_test(big_emu32_maps big harness --target emu32 --maps 100 --cases 24 --family 4)
samebits_test(big_emu32_own_operators big harness --target emu32 --operator own --cases 64 --family 4)
foreach(target cpu cuda)
  samebits_test(big_${target} big big ${target} gigabytes)
  set_tests_properties(big_${target} PROPERTIES RUN_SERIAL ON)
endforeach()

samebits_test(digests_reference reference digests reference)
find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  set(script Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/digests/digests.py)
  samebits_test(digests_python reference ${script} --check)
  samebits_test(reference_equals_python "reference;long" ${script} --compare $<TARGET_FILE:digests>)
else()
  samebits_test(digests_python reference sh -c "echo skipped: it needs Python and a native build && exit 77")
endif()

add_subdirectory(define)
add_subdirectory(demo)
add_subdirectory(device)
add_subdirectory(group)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(hip)
add_subdirectory(install)
add_subdirectory(partials)
add_subdirectory(slices)
add_subdirectory(mpi)
add_subdirectory(toolchain)
