# find_package(samebits) defines samebits::samebits, the shared library, and, except in the Python package,
# samebits::static. With COMPONENTS mpi it also defines samebits::mpi and samebits::mpi_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/samebits-targets.cmake")

set(samebits_mpi_FOUND FALSE)
if("mpi" IN_LIST samebits_FIND_COMPONENTS AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/samebits-mpi-targets.cmake")
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/samebits-mpi-targets.cmake")
    set(samebits_mpi_FOUND TRUE)
  endif()
endif()
if(samebits_FIND_REQUIRED_mpi AND NOT samebits_mpi_FOUND)
  set(samebits_FOUND FALSE)
  set(samebits_NOT_FOUND_MESSAGE "The component mpi needs an MPI for C, and a samebits that was built with one.")
endif()
