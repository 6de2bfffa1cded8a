include(CMakePackageConfigHelpers)

install(TARGETS loam_program)
install(TARGETS loamspec EXPORT loamspec)
install(DIRECTORY include/loamspec TYPE INCLUDE)

# The program prints its own man page and completion scripts, so it must be able to run here.
function(install_printed file folder)
  add_custom_command(OUTPUT share/${file} DEPENDS loam_program COMMAND ${CMAKE_COMMAND} -E make_directory share
                     COMMAND loam_program ${ARGN} > share/${file})
  install(FILES ${PROJECT_BINARY_DIR}/share/${file} DESTINATION ${folder})
  set(printed ${printed} share/${file} PARENT_SCOPE)
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  install_printed(loamspec.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  install_printed(loamspec.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
  install_printed(_loamspec ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completion zsh)
  install_printed(loamspec.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
  add_custom_target(loam_printed ALL DEPENDS ${printed})
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/loamspec)
install(EXPORT loamspec FILE loamspecConfig.cmake NAMESPACE loamspec:: DESTINATION ${package_folder})
write_basic_package_version_file(loamspecConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/loamspecConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the .pc file, so that `cmake --install --prefix` gives working paths.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/loamspec.pc.in loamspec.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/loamspec.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
