# Prints the version of a CRAN package, after installing it if need be; nothing if that fails.
name <- commandArgs(TRUE)[1]
if (!requireNamespace(name, quietly = TRUE)) {
  try(install.packages(name, quiet = TRUE), silent = TRUE)
}
if (requireNamespace(name, quietly = TRUE)) {
  cat(format(packageVersion(name)))
}
