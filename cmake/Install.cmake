include(CMakePackageConfigHelpers)

install(TARGETS loam_program)
install(TARGETS loamspec EXPORT loamspec)
install(DIRECTORY include/loamspec TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/loamspec)
install(EXPORT loamspec FILE loamspecConfig.cmake NAMESPACE loamspec:: DESTINATION ${package_folder})
write_basic_package_version_file(loamspecConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/loamspecConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the .pc file, so that `cmake --install --prefix` gives working paths.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/loamspec.pc.in loamspec.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/loamspec.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
