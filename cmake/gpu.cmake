# Kernels are compiled at run time, so the library carries their text.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/gpu/kernels/*.c)
file(GLOB kernel_headers CONFIGURE_DEPENDS src/gpu/kernels/*.h src/element/*.h include/samebits/*.h
  include/samebits/detail/*.h)
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/generated/kernel_sources.c")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}/src" "-DOUTPUT=${embedded}"
          -P "${CMAKE_CURRENT_LIST_DIR}/embed_kernels.cmake"
  DEPENDS ${kernel_sources} ${kernel_headers} "${CMAKE_CURRENT_LIST_DIR}/embed_kernels.cmake"
  COMMENT "Embedding the GPU kernels"
  VERBATIM)
target_sources(samebits_objects PRIVATE "${embedded}")
