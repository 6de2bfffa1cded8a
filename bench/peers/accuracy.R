# resemble on the accuracy tasks.
# Usage: accuracy.R published SET PROPERTY SIGNAL LIBRARY_SIZE
#          prints the CPU seconds that one more sample costs under the published recipe
#        accuracy.R spiked SET PROPERTY NEW_SET NEW_PROPERTY SPIKES.csv
#          prints the RMSE of resemble's defaults on the samples that are not spikes
suppressMessages({
  library(data.table)
  library(prospectr)
  library(resemble)
})
given <- commandArgs(TRUE)

# The samples with a value, on an even grid of `bands` over the range that the peers were given.
read_set <- function(folder, property, bands) {
  scans <- fread(file.path(folder, "spectra.csv"), header = TRUE)
  axis <- as.numeric(names(scans)[-1])
  spectra <- rowsum(as.matrix(scans[, -1]), scans[[1]]) / as.vector(rowsum(rep(1, nrow(scans)), scans[[1]]))
  ends <- if (max(axis) > 3000) c(600, min(3992, max(axis))) else c(max(400, min(axis)), 2450)
  lab <- fread(file.path(folder, "samples.csv"))
  values <- lab[[property]][match(rownames(spectra), lab$sample_id)]
  kept <- !is.na(values)
  list(
    spectra = resample(spectra[kept, ], axis, seq(ends[1], ends[2], length.out = bands)),
    values = values[kept], ids = rownames(spectra)[kept]
  )
}

published <- function(folder, property, signal, size) {
  set <- read_set(folder, property, 213)
  spectra <- if (signal == "absorbance") set$spectra else -log10(set$spectra)
  spectra <- msc(savitzkyGolay(spectra, m = 2, p = 2, w = 17))
  known <- seq_len(as.integer(size))
  k <- seq(150, 500, 50)
  seconds <- function(count) {
    sum(system.time(mbl(
      Xr = spectra[known, ], Yr = set$values[known], Xu = tail(spectra, count),
      neighbors = neighbors_k(k[k <= length(known)]),
      diss_method = diss_correlation(ws = 71, center = TRUE, scale = TRUE),
      fit_method = fit_wapls(5, 30, method = "simpls", scale = TRUE),
      control = mbl_control(validation_type = "NNv", allow_parallel = FALSE), verbose = FALSE
    ))[1:2])
  }
  seconds(4)
  (seconds(34) - seconds(4)) / 30
}

spiked <- function(folder, property, new_folder, new_property, spike_file) {
  known <- read_set(folder, property, 425)
  new <- read_set(new_folder, new_property, 425)
  treat <- function(spectra) savitzkyGolay(standardNormalVariate(spectra), m = 1, p = 2, w = 7)
  is_spike <- new$ids %in% fread(spike_file)$sample_id
  power <- if (grepl("carbon", property)) 0.5 else 1
  fit <- mbl(
    Xr = treat(rbind(new$spectra[is_spike, ], known$spectra)),
    Yr = c(new$values[is_spike], known$values)^power,
    Xu = treat(new$spectra[!is_spike, ]), neighbors = neighbors_k(c(50, 80, 120, 200)),
    spike = seq_len(sum(is_spike)), verbose = FALSE
  )
  best <- which.min(fit$validation_results$nearest_neighbor_validation$rmse)
  sqrt(mean((pmax(0, fit$results[[best]]$pred)^(1 / power) - new$values[!is_spike])^2))
}

cat(do.call(given[1], as.list(given[-1])))
