# One spiked prediction of a library study in resemble, from the same CSV files as loamspec.
# Run it from bench/.
# Usage: study.R SPECTRA SPECTRA SHEET; the sheet has sample_id, carbon and role (library, spike or new).
# Prints the CPU seconds, start-up aside, of reading and then of the work.
source("peers/recipes.R")
given <- commandArgs(TRUE)

reading <- system.time({
  x <- do.call(rbind, treat("resample:4000:600:16", lapply(given[1:2], read_spectra)))
  sheet <- fread(given[3])
})
working <- system.time({
  ids <- split(sheet$sample_id, sheet$role)
  sets <- treat("savgol:2:2:17,msc", list(x[ids$library, ], x[ids$spike, ], x[ids$new, ]))
  values <- sheet$carbon[match(c(ids$spike, ids$library), sheet$sample_id)]
  published_mbl(rbind(sets[[2]], sets[[1]]), values, sets[[3]], spike = seq_along(ids$spike))
})
cat(sum(reading[1:2]), sum(working[1:2]))
