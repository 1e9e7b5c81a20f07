# find_package(samebits) defines samebits::samebits, the shared library, and, except in the Python package,
# samebits::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/samebits-targets.cmake")
