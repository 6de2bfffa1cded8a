# As bindings.c, through the R package.
library(loamspec)
given <- stats::setNames(as.list(commandArgs(TRUE)), c("folder", "feature", "spectra", "model"))
setwd(given$folder)
unit <- if (startsWith(given$spectra, "peat")) "cm-1" else "nm"
spectra <- loam_read(given$spectra, axis = unit, signal = "absorbance")
model <- loam_load(given$model)
lab <- utils::read.csv("lab.csv")

calm <- function(job, ...) job(..., threads = 1, quiet = TRUE)
pls <- function(job) calm(job, spectra, lab, property = "carbon_pct", method = "pls", components = 10)
call_once <- list(
  read = function() calm(loam_read, given$spectra),
  preprocess = function() calm(loam_preprocess, spectra, "savgol:1:2:11,snv"),
  check = function() calm(loam_check, spectra),
  peaks = function() calm(loam_peaks, spectra),
  select = function() calm(loam_select, spectra, 20),
  train = function() pls(loam_train),
  validate = function() pls(loam_validate),
  tune_window = function() calm(loam_tune_window, spectra, lab, property = "carbon_pct", windows = 41),
  load = function() calm(predict, loam_load(given$model), spectra),
  predict = function() calm(predict, model, spectra)
)[[given$feature]]

cpu <- function() sum(proc.time()[1:2])
time_round <- function() {
  start <- cpu()
  calls <- 0
  while (cpu() - start < 0.1) {
    call_once()
    calls <- calls + 1
  }
  (cpu() - start) / calls
}
cat(min(replicate(5, time_round())), "\n")
