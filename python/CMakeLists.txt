# The extension module. It holds the whole library, and serves every Python from 3.11 on.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
Python_add_library(loam_python MODULE src/convert.c src/core.c)
target_compile_definitions(loam_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(loam_python PRIVATE loam_static)
target_link_options(loam_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(loam_python PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so)

if(SKBUILD)
  install(TARGETS loam_python DESTINATION loamspec COMPONENT python)
  install(TARGETS loam_program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
