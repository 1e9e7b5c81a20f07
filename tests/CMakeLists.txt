# Labels: cpu, emulator, gpu (the target); threads (for ThreadSanitizer); quick (for qemu); big (needs gigabytes).

# Sanitizers cannot follow the emulator's switches between stacks.
set_source_files_properties(emulator/fiber.c emulator/grid.c emulator/memory.c PROPERTIES
  COMPILE_OPTIONS "-fno-sanitize=all;-O2")

# The library with its internals, the reference, the emulator, and the makers of random cases.
file(GLOB support_sources CONFIGURE_DEPENDS emulator/*.c harness/*.c reference/*.c support/*.c)
list(FILTER support_sources EXCLUDE REGEX "/main\\.c$")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC samebits_objects)
target_compile_definitions(test_support PUBLIC
  TESTS_SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" TESTS_BUILD_FOLDER="${CMAKE_CURRENT_BINARY_DIR}"
  PRIVATE EMULATOR_COMPILER="${CMAKE_C_COMPILER}" EMULATOR_PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/emulator/device.h")

add_executable(harness harness/main.c)
file(GLOB suite_sources CONFIGURE_DEPENDS suite/*.c)
add_executable(suite ${suite_sources})
add_executable(digests digests/main.c)
foreach(program harness suite digests)
  target_link_libraries(${program} PRIVATE test_support)
endforeach()

# samebits_test(NAME "LABEL;..." COMMAND...) runs with a kernel cache in the build folder, and may skip itself.
function(samebits_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77
    ENVIRONMENT "SAMEBITS_CACHE=${PROJECT_BINARY_DIR}/tests/kernel-cache")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(instruction_sets neon)
else()
  set(instruction_sets sse2 avx2 avx512)
endif()

foreach(target IN LISTS instruction_sets)
  samebits_test(harness.${target} cpu harness --target ${target} --cases 400)
endforeach()
samebits_test(harness.emu32 emulator harness --target emu32 --cases 64)
samebits_test(harness.emu64 emulator harness --target emu64 --cases 64 --seed 2)
samebits_test(harness.cuda gpu harness --target cuda --cases 64)

foreach(folder demo gpu install toolchain)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
