cmake_minimum_required(VERSION 3.21)
file(STRINGS VERSION version)
project(loamspec VERSION ${version} LANGUAGES C DESCRIPTION "Soil properties from infrared spectra")

option(LOAM_TESTS "Build the tests and benchmarks" OFF)
option(LOAM_CORE_ONLY "Build only the static library, as the R package does" OFF)
option(LOAM_WERROR "Treat warnings as errors" OFF)
option(LOAM_EMULATE_AVX512 "Build the eight-lane kernels without AVX-512, to test them on any AVX2 machine" OFF)
set(LOAM_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE $<$<BOOL:${LOAM_EMULATE_AVX512}>:LOAM_EMULATE_AVX512>)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -ffp-contract=off -fno-math-errno $<$<BOOL:${LOAM_WERROR}>:-Werror>)
if(LOAM_SANITIZE)
  add_compile_options(-fsanitize=${LOAM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LOAM_SANITIZE})
endif()

# What every part of the library is compiled and linked with.
add_library(loam_settings INTERFACE)
target_include_directories(loam_settings INTERFACE include src)
target_link_libraries(loam_settings INTERFACE ${LOAM_DEPENDENCIES})

file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.c)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(REMOVE_ITEM core_sources ${kernel_sources})

# Makes a file's bytes part of the library, as `name` and `name_size`.
function(embed name file)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  set(input ${PROJECT_SOURCE_DIR}/${file})
  add_custom_command(OUTPUT ${name}.c DEPENDS ${input} ${script}
                     COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${name}.c -DNAME=${name} -P ${script})
  set(core_sources ${core_sources} ${name}.c PARENT_SCOPE)
endfunction()
embed(peat_pack src/model/builtin/peat.bin)

add_library(loam_core OBJECT ${core_sources})
target_link_libraries(loam_core PRIVATE loam_settings)
set_source_files_properties(src/base/context.c PROPERTIES COMPILE_DEFINITIONS LOAM_VERSION="${version}")
set(objects $<TARGET_OBJECTS:loam_core>)

function(add_kernels name lanes)
  add_library(loam_${name} OBJECT ${kernel_sources})
  target_link_libraries(loam_${name} PRIVATE loam_settings)
  target_compile_definitions(loam_${name} PRIVATE KERNEL_ISA=${name} KERNEL_LANES=${lanes})
  target_compile_options(loam_${name} PRIVATE ${ARGN})
  set(objects ${objects} $<TARGET_OBJECTS:loam_${name}> PARENT_SCOPE)
endfunction()

add_kernels(baseline 2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 4 -mavx2 -mfma)
  if(LOAM_EMULATE_AVX512)
    add_kernels(avx512 8 -mavx2 -mfma -Wno-psabi)
  else()
    add_kernels(avx512 8 -mavx512f -mavx512dq -mfma)
  endif()
endif()

add_library(loamspec SHARED ${objects})
target_link_libraries(loamspec PRIVATE ${LOAM_DEPENDENCIES})
target_include_directories(loamspec INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(loamspec PROPERTIES VERSION ${version} SOVERSION ${PROJECT_VERSION_MAJOR})

# The same code with its inner names visible, for the program and the tests.
add_library(loam_static STATIC ${objects})
target_link_libraries(loam_static PUBLIC loam_settings)
if(LOAM_CORE_ONLY)
  list(JOIN libraries_LINK_LIBRARIES " " link_flags)
  file(WRITE ${PROJECT_BINARY_DIR}/link_flags "${link_flags} ${CSV_LIBRARY} -pthread -lm")
  return()
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
include(cmake/Report.cmake)
add_executable(loam_program ${cli_sources} report_template.c)
target_include_directories(loam_program PRIVATE cli)
target_link_libraries(loam_program PRIVATE loam_static)
set_target_properties(loam_program PROPERTIES OUTPUT_NAME loamspec)

include(cmake/Install.cmake)
include(cmake/Packaging.cmake)
if(LOAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
