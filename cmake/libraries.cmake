# Packages samebits_objects as a shared and a static library, and installs them. Both export only the sb_ names.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A program built against one release runs with every later one, so this never changes.
set(abi_version 0)
set(system_libraries Threads::Threads m ${CMAKE_DL_LIBS})

function(samebits_shared_library target)
  add_library(${target} SHARED $<TARGET_OBJECTS:samebits_objects>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME samebits)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${system_libraries})
  # The pool's threads run the library's code until the process ends, so dlclose must not unmap it.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
endfunction()

# Installs libraries with the header, a CMake package and a pkg-config file. Further arguments go to every install().
function(samebits_install targets libdir includedir)
  list(GET targets 0 export)
  install(TARGETS ${targets} EXPORT ${export} DESTINATION ${libdir} ${ARGN} INCLUDES DESTINATION ${includedir})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION ${includedir} ${ARGN})

  write_basic_package_version_file(samebits-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(EXPORT ${export} FILE samebits-targets.cmake NAMESPACE samebits:: DESTINATION ${libdir}/cmake/samebits ${ARGN})
  install(FILES ${PROJECT_SOURCE_DIR}/cmake/samebits-config.cmake
                ${CMAKE_CURRENT_BINARY_DIR}/samebits-config-version.cmake DESTINATION ${libdir}/cmake/samebits ${ARGN})

  # Paths from the .pc file's own folder let an installed tree be moved.
  get_filename_component(pc_folder ${libdir}/pkgconfig ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}/")
  get_filename_component(include_folder ${includedir} ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}/")
  file(RELATIVE_PATH pc_to_includes ${pc_folder} ${include_folder})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/samebits.pc.in samebits.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/samebits.pc DESTINATION ${libdir}/pkgconfig ${ARGN})
endfunction()

samebits_shared_library(samebits)
set_target_properties(samebits PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})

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
target_include_directories(samebits_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

add_library(samebits::samebits ALIAS samebits)
add_library(samebits::static ALIAS samebits_static)
samebits_install("samebits;samebits_static" ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_INCLUDEDIR})

# It finds the library from its own folder, so an installed tree can be moved.
add_executable(samebits-pack src/command/pack.c)
target_link_libraries(samebits-pack PRIVATE samebits)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(samebits-pack PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS samebits-pack DESTINATION ${CMAKE_INSTALL_BINDIR})
