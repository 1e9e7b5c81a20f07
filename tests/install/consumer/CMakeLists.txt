# A user's project, in LANGUAGE alone, that builds PROGRAM against each installed library.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES ${LANGUAGE})
find_package(samebits ${VERSION} EXACT REQUIRED)

add_executable(shared ${PROGRAM})
target_link_libraries(shared PRIVATE samebits::samebits)
add_executable(static ${PROGRAM})
target_link_libraries(static PRIVATE samebits::static)
