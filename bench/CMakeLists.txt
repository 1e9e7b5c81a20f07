# The benchmark links the library's objects, so that --tune can reach the tuning table.
file(GLOB bench_sources CONFIGURE_DEPENDS *.c families/*.c)
add_executable(bench ${bench_sources})
target_link_libraries(bench PRIVATE samebits_objects)

file(GLOB sweep_sources CONFIGURE_DEPENDS sweep/*.c)
add_executable(sweep ${sweep_sources} clock.c data.c mixes.c team.c tune.c)
target_link_libraries(sweep PRIVATE samebits_objects)
add_subdirectory(mpi)

# Highway's vqsort is a peer of the CPU's sorts. Without it, the benchmark says that it skips that peer.
find_path(HIGHWAY_INCLUDE_DIR hwy/contrib/sort/vqsort.h)
find_library(HIGHWAY_SORT_LIBRARY NAMES libhwy_contrib.a hwy_contrib)
find_library(HIGHWAY_LIBRARY NAMES libhwy.a hwy)
include(CheckLanguage)
check_language(CXX)
if(HIGHWAY_INCLUDE_DIR AND HIGHWAY_SORT_LIBRARY AND HIGHWAY_LIBRARY AND CMAKE_CXX_COMPILER)
  enable_language(CXX)
  target_sources(bench PRIVATE families/sorts.cc)
  target_include_directories(bench SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_link_libraries(bench PRIVATE ${HIGHWAY_SORT_LIBRARY} ${HIGHWAY_LIBRARY})
  target_compile_definitions(bench PRIVATE HAS_HIGHWAY)
  set_property(TARGET bench APPEND PROPERTY BUILD_RPATH $ORIGIN) # so that it can move along with shared libraries
endif()

# The GPU's floor and peers need nvcc. Without it, the benchmark says that it skips the GPU.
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
  # The families are one unit, since reading CUB's headers is most of the work for each.
  file(GLOB includes CONFIGURE_DEPENDS families/*.cu)
  list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT families.cu CONTENT "${includes}")
  # Targets of their own, so that they compile while the library does.
  add_library(cuda_peers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/families.cu)
  add_library(cuda_floor OBJECT peers.cu)
  foreach(target cuda_peers cuda_floor)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PUBLIC HAS_CUDA_PEERS)
  endforeach()
  target_link_libraries(bench PRIVATE cuda_peers cuda_floor)
  target_link_libraries(sweep PRIVATE cuda_floor)
  set_target_properties(bench sweep cuda_peers cuda_floor PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
endif()
