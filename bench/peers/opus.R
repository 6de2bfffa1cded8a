# Prints the CPU seconds per file that opusreader2 takes to read the spectra of the first files in a folder.
arguments <- commandArgs(TRUE)
files <- head(list.files(arguments[1], full.names = TRUE), as.integer(arguments[2]))
invisible(opusreader2::read_opus(files[1:3], data_only = TRUE))
cat(sum(system.time(opusreader2::read_opus(files, data_only = TRUE))[1:2]) / length(files))
