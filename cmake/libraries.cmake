# Packages samebits_objects as a shared and a static library, and installs them. Both export only the sb_ names.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A program built against one release runs with every later one, so this never changes.
set(abi_version 0)
set(system_libraries Threads::Threads m ${CMAKE_DL_LIBS})

add_library(samebits SHARED $<TARGET_OBJECTS:samebits_objects>)
set_target_properties(samebits PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})
target_link_libraries(samebits PRIVATE ${system_libraries})
# The pool's threads run the library's code until the process ends, so dlclose must not unmap it.
target_link_options(samebits PRIVATE LINKER:-z,nodelete)

# Hidden visibility means nothing inside an archive, where our internal names would clash with a program's. So the
# objects are linked into one, whose hidden names can then be local. That takes machine code, whatever CFLAGS says.
target_compile_options(samebits_objects PRIVATE -fno-lto)
set(whole_object ${PROJECT_BINARY_DIR}/samebits.o)
add_custom_command(
  OUTPUT ${whole_object}
  COMMAND ${CMAKE_LINKER} -r -o ${whole_object} $<TARGET_OBJECTS:samebits_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole_object}
  DEPENDS samebits_objects $<TARGET_OBJECTS:samebits_objects>
  COMMENT "Linking the static library's one object"
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(samebits_static STATIC ${whole_object})
set_target_properties(samebits_static PROPERTIES OUTPUT_NAME samebits EXPORT_NAME static LINKER_LANGUAGE C)
target_link_libraries(samebits_static INTERFACE ${system_libraries})

foreach(library samebits samebits_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(samebits::samebits ALIAS samebits)
add_library(samebits::static ALIAS samebits_static)

install(TARGETS samebits samebits_static EXPORT samebits-targets)
install(DIRECTORY include/ TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/samebits)
write_basic_package_version_file(samebits-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT samebits-targets NAMESPACE samebits:: DESTINATION ${package_folder})
install(FILES cmake/samebits-config.cmake ${PROJECT_BINARY_DIR}/samebits-config-version.cmake
        DESTINATION ${package_folder})

# Paths from the .pc file's own folder let an installed tree be moved.
file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/samebits.pc.in samebits.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/samebits.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
