# A second program, mpi/loamspec, from the same objects. Open MPI is linked to nothing else.
option(LOAM_MPI "Also build mpi/loamspec, which shares a job among the ranks of mpirun" OFF)
if(NOT LOAM_MPI)
  return()
endif()

find_package(MPI REQUIRED COMPONENTS C)
add_executable(loam_mpi_program cli/ranks/with_mpi.c)
target_link_libraries(loam_mpi_program PRIVATE loam_cli MPI::MPI_C)
set_target_properties(loam_mpi_program PROPERTIES OUTPUT_NAME loamspec RUNTIME_OUTPUT_DIRECTORY mpi
                                                  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS loam_mpi_program COMPONENT mpi EXCLUDE_FROM_ALL)
