# The benchmark links the library's objects, so that --tune can reach the tuning table.
file(GLOB bench_sources CONFIGURE_DEPENDS *.c families/*.c)
add_executable(bench ${bench_sources})
target_link_libraries(bench PRIVATE samebits_objects)

# The GPU's floor and peers need nvcc. Without it, the benchmark says that it skips the GPU.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # Machine code for the GPU at hand, else code that the driver finishes.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE capability ERROR_QUIET)
    set(CMAKE_CUDA_ARCHITECTURES 75)
    if(capability MATCHES "^([0-9]+)\\.([0-9])")
      set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    endif()
  endif()
  enable_language(CUDA)
  set_target_properties(bench PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  file(GLOB peer_sources CONFIGURE_DEPENDS *.cu families/*.cu)
  target_sources(bench PRIVATE ${peer_sources})
  target_compile_definitions(bench PRIVATE HAS_CUDA_PEERS)
endif()
