# libFuzzer on the argument checks and the parsers, in a build by Clang under AddressSanitizer; see `make fuzz`.
set(sources arguments.c calls.c definitions.c files.c letters.c main.c operands.c partials.c ranks.c)
set(npy_reader ${PROJECT_SOURCE_DIR}/examples/demo/npy.c)
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_C_FLAGS MATCHES "-fsanitize=address")
  add_library(fuzz OBJECT EXCLUDE_FROM_ALL ${sources}) # only for the linter
  target_link_libraries(fuzz PRIVATE test_support)
  target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  return()
endif()

add_executable(fuzz ${sources} ${npy_reader} ../group/rows.c ../group/threads.c)
target_link_libraries(fuzz PRIVATE test_support)
target_include_directories(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

# The other tests share these objects, so the CPU's loops get no counters, which would slow them all.
set(counters -fsanitize-coverage=inline-8bit-counters,pc-table)
set(root ${PROJECT_SOURCE_DIR}/src)
file(GLOB checks ${root}/core/*.c ${root}/ops/*.c ${root}/group/*.c ${root}/gpu/*.c ${root}/gpu/packs/*.c)
file(GLOB parsers ${root}/core/defin*.c ${root}/ops/partial_format.c ${root}/gpu/packs/*.c ${root}/group/letter.c
     ${root}/group/roll_call.c)
set_property(SOURCE ${checks} TARGET_DIRECTORY samebits_objects APPEND PROPERTY COMPILE_OPTIONS ${counters})
set_property(SOURCE ${parsers} TARGET_DIRECTORY samebits_objects APPEND PROPERTY COMPILE_OPTIONS
             -fsanitize-coverage=trace-cmp)
set_property(SOURCE ${npy_reader} PROPERTY COMPILE_OPTIONS ${counters},trace-cmp)

# The brief runs have a fixed seed and length. The long ones keep their corpus, and go on from it.
set(SAMEBITS_FUZZ_SECONDS 60 CACHE STRING "How long `make fuzz` runs each target")
foreach(name arguments ranks letters npy cache pack record partial definition)
  set(command fuzz --target=${name} -timeout=60 -max_len=2048 -len_control=0 -print_final_stats=1 -verbosity=0
              -print_funcs=0)
  set(runs 5000)
  if(name STREQUAL ranks) # each starts threads
    set(runs 1500)
  endif()
  samebits_test(fuzz_${name} fuzz ${command} -seed=1 -runs=${runs})
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  file(MAKE_DIRECTORY ${corpus})
  samebits_test(big_fuzz_${name} big ${command} -max_total_time=${SAMEBITS_FUZZ_SECONDS} ${corpus})
  set_tests_properties(big_fuzz_${name} PROPERTIES TIMEOUT 0)
endforeach()
