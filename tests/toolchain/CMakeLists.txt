# The vendors' compilers and headers, with no GPU. `make test-toolchain` runs these; `make test` does not.
add_executable(compile_kernels amd_checks.c amd_code.c amd_faults.c calls.c compile_kernels.c coverage.c dry_driver.c
  imagined.c mapped_calls.c ragged_calls.c sorting_calls.c)
target_link_libraries(compile_kernels PRIVATE test_support)
target_compile_definitions(compile_kernels PRIVATE KERNELS_FOLDER="${PROJECT_SOURCE_DIR}/src/gpu/kernels")

set(architectures gfx90a gfx942 gfx1100 sm_75 sm_90 sm_120)
set(lane_counts 64 64 32 32 32 32)
foreach(architecture lanes IN ZIP_LISTS architectures lane_counts)
  set(extent few)
  if(architecture MATCHES "gfx942|sm_90")
    set(extent "")
  elseif(architecture MATCHES "gfx90a|sm_120") # which have the tuning rows of those two
    set(extent firsts)
  endif()
  samebits_test(toolchain_${architecture} toolchain compile_kernels ${architecture} ${lanes} ${extent})
  if(extent AND architecture MATCHES "^gfx")
    samebits_test(every_kernel_${architecture} big compile_kernels ${architecture} ${lanes})
  endif()
endforeach()

add_executable(shipped shipped.c)
target_link_libraries(shipped PRIVATE test_support)
foreach(compiler 12 13 hiprtc)
  samebits_test(toolchain_pack_${compiler} toolchain sh ${CMAKE_CURRENT_SOURCE_DIR}/shipped.sh $<TARGET_FILE:shipped>
                $<TARGET_FILE:samebits-pack> ${compiler})
endforeach()

# This one needs no compiler, so `make test` runs it.
add_executable(sort_scratch dry_driver.c imagined.c sort_scratch.c)
target_link_libraries(sort_scratch PRIVATE test_support)
samebits_test(sort_scratch_cpu cpu sort_scratch 48)
samebits_test(sort_scratch_sm_90 emulator sort_scratch 16 sm_90 32)
samebits_test(sort_scratch_sm_75 emulator sort_scratch 48 sm_75 32)
samebits_test(sort_scratch_cpu_all big sort_scratch 1)
foreach(gpu sm_70 sm_75 sm_80 sm_86 sm_90 gfx1100)
  samebits_test(sort_scratch_${gpu}_all big sort_scratch 1 ${gpu} 32)
endforeach()
samebits_test(sort_scratch_gfx942_all big sort_scratch 1 gfx942 64)

find_path(SAMEBITS_CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(EXISTS "${SAMEBITS_CUDA_HEADERS}/cuda.h")
  add_executable(vendor_headers stand_ins.c vendor_headers.c)
  target_link_libraries(vendor_headers PRIVATE test_support)
  target_include_directories(vendor_headers SYSTEM PRIVATE ${SAMEBITS_CUDA_HEADERS})
  samebits_test(toolchain_headers toolchain vendor_headers)
else()
  samebits_test(toolchain_headers toolchain sh -c "echo skipped: no cuda.h and nvrtc.h under CUDA_HOME && exit 77")
endif()
