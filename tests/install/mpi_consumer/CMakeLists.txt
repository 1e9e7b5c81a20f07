# A user's project that builds PROGRAM against each installed MPI library.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)
find_package(samebits REQUIRED COMPONENTS mpi)

add_executable(shared ${PROGRAM})
target_link_libraries(shared PRIVATE samebits::mpi)
add_executable(static ${PROGRAM})
target_link_libraries(static PRIVATE samebits::mpi_static)
