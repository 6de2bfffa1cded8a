# Sets LOAM_DEPENDENCIES. packages.txt lists the same libraries by their Debian names.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET
  expat
  jansson
  lapacke
  libxxhash
  libzip
  openblas
  sleef
  sqlite3
  uchardet
  zlib)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(RANDOM123_INCLUDE Random123/philox.h REQUIRED)
include_directories(SYSTEM ${RANDOM123_INCLUDE})
set(LOAM_DEPENDENCIES PkgConfig::libraries ${CSV_LIBRARY} Threads::Threads m)
