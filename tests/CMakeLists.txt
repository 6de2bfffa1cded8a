pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE loam_static PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
add_subdirectory(fuzz)

if(NOT LOAM_SANITIZE)
  add_library(failing_allocator MODULE faults/failing_allocator.c)
  add_library(failing_files MODULE faults/failing_files.c)
endif()

# A folder to give the tests of the program as LOAMSPEC_BUILD.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  set(script ${PROJECT_BINARY_DIR}/emulated/loamspec)
  file(WRITE ${script} "#!/bin/sh\nexec '${emulator}' '${PROJECT_BINARY_DIR}/loamspec' \"$@\"\n")
  file(CHMOD ${script} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
