# The library samebits_mpi, shared and static, where there is an MPI. Nothing else needs it.
set(SAMEBITS_MPI AUTO CACHE STRING "Build samebits_mpi: ON, OFF, or AUTO for where MPI is found")
if(SAMEBITS_MPI STREQUAL "AUTO")
  if(SKBUILD OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  find_package(MPI QUIET COMPONENTS C)
elseif(SAMEBITS_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
else()
  return()
endif()
if(NOT MPI_C_FOUND)
  message(STATUS "No MPI was found, so samebits_mpi is not built")
  return()
endif()

set(samebits_mpi_sources ${PROJECT_SOURCE_DIR}/src/mpi/link.c ${PROJECT_SOURCE_DIR}/src/mpi/operations.c)
add_library(samebits_mpi SHARED ${samebits_mpi_sources})
add_library(samebits_mpi_static STATIC ${samebits_mpi_sources})
target_link_libraries(samebits_mpi PUBLIC samebits MPI::MPI_C PRIVATE Threads::Threads)
target_link_libraries(samebits_mpi_static PUBLIC samebits_static MPI::MPI_C)
foreach(target samebits_mpi samebits_mpi_static)
  string(REPLACE samebits_ "" name ${target})
  target_include_directories(${target} PRIVATE src)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME samebits_mpi EXPORT_NAME ${name} C_VISIBILITY_PRESET hidden
                                             POSITION_INDEPENDENT_CODE ON)
  add_library(samebits::${name} ALIAS ${target})
endforeach()
set_target_properties(samebits_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version}
                                              INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
# MPI calls the library's code when it frees a communicator, so dlclose must not unmap it.
target_link_options(samebits_mpi PRIVATE LINKER:-z,nodelete)

install(TARGETS samebits_mpi samebits_mpi_static EXPORT samebits_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT samebits_mpi FILE samebits-mpi-targets.cmake NAMESPACE samebits::
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/samebits)
configure_file(${PROJECT_SOURCE_DIR}/cmake/samebits-mpi.pc.in samebits-mpi.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/samebits-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
