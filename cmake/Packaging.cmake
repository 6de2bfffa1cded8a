# The Python module, a check of the R package's C code and of the C example, and the Debian package.
option(LOAM_PYTHON "Build the Python extension module" OFF)
option(LOAM_R "Compile the R package's C code, for the warnings and the linter" OFF)

if(LOAM_PYTHON)
  add_subdirectory(python)
endif()

if(LOAM_R)
  pkg_check_modules(R REQUIRED IMPORTED_TARGET libR)
  file(GLOB r_sources CONFIGURE_DEPENDS r/src/*.c)
  add_library(loam_r OBJECT ${r_sources})
  target_include_directories(loam_r PRIVATE include)
  target_include_directories(loam_r SYSTEM PRIVATE ${R_INCLUDE_DIRS})
endif()

if(LOAM_TESTS)
  add_executable(example_predict examples/c/predict.c)
  target_link_libraries(example_predict PRIVATE loamspec)
endif()

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The loamspec authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_PACKAGE_DESCRIPTION "The loamspec program, with its C library, headers, manual and examples.")
include(CPack)
