# steps.R SPECTRA COPIES FOLDER STEP...
# Prints the least CPU seconds that prospectr takes for each step, on that many copies of the spectra in
# memory, and leaves the first treated spectra in FOLDER/1.csv, 2.csv and so on.
suppressPackageStartupMessages(library(prospectr))
arguments <- commandArgs(TRUE)
x <- as.matrix(data.table::fread(arguments[1], header = TRUE)[, -1])
x <- x[rep(seq_len(nrow(x)), as.integer(arguments[2])), ]
axis <- as.numeric(colnames(x))

treat <- function(name, n, word) {
  switch(name,
    "resample" = resample(x, axis, seq(n[1], n[2], n[3]), if (word == "linear") "linear" else "spline"),
    "crop" = x[, axis >= n[1] & axis <= n[2]],
    "cut" = x[, axis < n[1] | axis > n[2]],
    "savgol" = savitzkyGolay(x, n[1], n[2], n[3]),
    "moving-average" = movav(x, n[1]),
    "gap-segment" = gapDer(x, n[1], n[2], n[3]),
    "snv" = standardNormalVariate(x),
    "msc" = msc(x),
    "snv,detrend" = detrend(x, axis, n[1]),
    "continuum" = continuumRemoval(x, axis, if (word == "absorbance") "A" else "R"),
    "splice" = spliceCorrection(x, axis, n)
  )
}

steps <- arguments[-(1:3)]
for (i in seq_along(steps)) {
  parts <- strsplit(steps[i], ":")[[1]]
  numbers <- suppressWarnings(as.numeric(parts[-1]))
  seconds <- numeric()
  while (length(seconds) < 3 && sum(seconds) < 1) {
    seconds <- c(seconds, sum(system.time(treated <- treat(parts[1], numbers, parts[length(parts)]))[1:2]))
  }
  cat(steps[i], min(seconds), "\n")
  path <- file.path(arguments[3], paste0(i, ".csv"))
  data.table::fwrite(as.data.frame(treated[1:20, ]), path, col.names = FALSE)
}
