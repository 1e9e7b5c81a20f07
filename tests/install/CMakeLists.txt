# Outside programs against an installed copy. Each part of check.sh is a test of its own, so that a skip shows.
set(not_applicable "")
if(CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS MATCHES "-fsanitize")
  set(not_applicable "outside programs cannot link a cross-compiled or sanitized library")
endif()
set(settings CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER} SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR}
             WORK=${CMAKE_CURRENT_BINARY_DIR}/work LIBDIR=${CMAKE_INSTALL_LIBDIR} VERSION=${PROJECT_VERSION}
             BINDIR=${CMAKE_INSTALL_BINDIR} NOT_APPLICABLE=${not_applicable})
if(TARGET samebits_mpi)
  list(APPEND settings MPICC=${MPI_C_COMPILER} MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()

set(parts exports dependencies pack_command cmake_c cmake_cxx pkg_config_c pkg_config_cxx mpi_exports mpi_cmake
          mpi_pkg_config)
foreach(part copy ${parts})
  samebits_test(install_${part} install sh ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${part})
  set_property(TEST install_${part} APPEND PROPERTY ENVIRONMENT ${settings})
endforeach()
list(TRANSFORM parts PREPEND install_)
set_tests_properties(install_copy PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(${parts} PROPERTIES FIXTURES_REQUIRED installed)
