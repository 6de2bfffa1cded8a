# Programs that time a part of the library for the benchmarks in this folder.
file(GLOB timers CONFIGURE_DEPENDS timers/*.c)
foreach(source ${timers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(time_${name} ${source})
  target_link_libraries(time_${name} PRIVATE loam_static)
endforeach()
