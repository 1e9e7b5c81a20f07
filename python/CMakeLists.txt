# The Python package. Its files are the install component `python`: pip puts that into a wheel, and the target
# python_package into site/ in this build folder.
find_package(Python3 3.10 COMPONENTS Interpreter Development.Module)
set(obstacle "")
if(NOT Python3_FOUND)
  set(obstacle "the Python package needs Python 3.10 or later with its headers, as in python3-dev")
elseif(NOT SKBUILD AND (CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS MATCHES "-fsanitize"))
  set(obstacle "Python cannot load a cross-compiled or sanitized library")
endif()
if(obstacle AND SKBUILD)
  message(FATAL_ERROR "${obstacle}")
elseif(obstacle)
  message(NOTICE "skipped: ${obstacle}")
  add_custom_target(python_package COMMAND ${CMAKE_COMMAND} -E rm -rf site)
  if(SAMEBITS_TESTS)
    samebits_test(python python sh -c "echo skipped: ${obstacle} && exit 77")
  endif()
  return()
endif()

# A wheel cannot hold symbolic links, so this copy has one name, with no version in it.
samebits_shared_library(python_library)
set_target_properties(python_library PROPERTIES EXPORT_NAME samebits)

file(GLOB extension_sources CONFIGURE_DEPENDS src/*.c)
add_library(python_extension MODULE ${extension_sources})
set_target_properties(python_extension PROPERTIES OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so
  C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/lib" BUILD_WITH_INSTALL_RPATH ON)
target_compile_definitions(python_extension PRIVATE Py_LIMITED_API=0x030a0000)
target_link_libraries(python_extension PRIVATE python_library Python3::Module Threads::Threads ${CMAKE_DL_LIBS})

set(CMAKE_INSTALL_MESSAGE NEVER)
set(component COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS python_extension DESTINATION samebits ${component})
install(FILES ${PROJECT_SOURCE_DIR}/tests/digests/digests.txt ${PROJECT_SOURCE_DIR}/tests/digests/maps.txt
        DESTINATION samebits ${component})
samebits_install(python_library samebits/lib samebits/include ${component})
if(SKBUILD)
  return()
endif()

install(DIRECTORY samebits DESTINATION . ${component}
        FILES_MATCHING REGEX "\\.(pyi?|typed)$" PATTERN __pycache__ EXCLUDE)
set(site ${CMAKE_CURRENT_BINARY_DIR}/site)
add_custom_target(python_package ALL
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${site}
  COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR
          ${CMAKE_COMMAND} --install ${CMAKE_CURRENT_BINARY_DIR} --component python --prefix ${site}
  VERBATIM)
add_dependencies(python_package python_extension)

if(SAMEBITS_TESTS)
  set(settings XLA_PYTHON_CLIENT_PREALLOCATE=false)
  if(TARGET emulated_samebits)
    list(APPEND settings SAMEBITS_EMULATED_LIBRARY=$<TARGET_FILE:emulated_samebits>
                         SAMEBITS_STAND_IN_ROCM=${PROJECT_BINARY_DIR}/tests/hip)
  endif()
  file(GLOB test_files CONFIGURE_DEPENDS tests/test_*.py)
  foreach(file IN LISTS test_files)
    string(REGEX REPLACE ".*/test_(.*)\\.py$" "python_\\1" name ${file})
    set(needs "") # so that they skip without a second of imports
    if(name MATCHES "^python_(torch|jax|cupy|tensorflow)")
      set(needs --needs ${CMAKE_MATCH_1})
    endif()
    samebits_test(${name} python ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/run_pytest.py ${needs}
                  --path ${site} --path ${PROJECT_BINARY_DIR}/tools/python ${file})
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${settings})
    set_tests_properties(${name} PROPERTIES COST 10) # long, so started early
    if(name STREQUAL python_install)
      set_tests_properties(${name} PROPERTIES LABELS packaging)
    elseif(name STREQUAL python_emulator)
      set_tests_properties(${name} PROPERTIES LABELS "python;long" COST 30)
    endif()
  endforeach()
endif()
