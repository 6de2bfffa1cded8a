# The commands that need no model of their own.

loam_example <- function(path = ".") system.file("examples", path, package = "loamspec", mustWork = TRUE)

loam_options <- function(job) job_frame("options", list(), list(of = chartr("_", "-", job)))

loam_read <- function(paths, ...) job_value("read", spectra_inputs(paths, NULL, list(...)), list(...))

loam_info <- function(paths, ...) job_tables("describe", file_input("spectra", paths), list(...))

loam_preprocess <- function(spectra, steps, ..., fit_on = NULL) {
  options <- list(steps = steps, ...)
  inputs <- c(spectra_inputs(spectra, NULL, options), spectra_inputs(fit_on, NULL, options, "fit-on"))
  job_value("preprocess", inputs, options)
}

loam_validate <- function(spectra, lab = NULL, ..., folds = NULL, test = NULL, test_lab = NULL) {
  options <- with_property(list(...), lab)
  is_file <- is.character(folds) && isTRUE(grepl("[./]", folds) & utils::file_test("-f", folds))
  is_sheet <- is_file || is.data.frame(folds)
  if (!is_sheet) options$folds <- folds
  inputs <- c(spectra_inputs(spectra, lab, options),
              spectra_inputs(test, test_lab, options, "test", "test-lab"),
              if (is_sheet) sheet_inputs("folds", folds))
  job_tables("validate", inputs, options, class = "loam_validation")
}

loam_tune_steps <- function(spectra, lab = NULL, ..., new = NULL) {
  options <- with_property(list(...), lab)
  inputs <- c(spectra_inputs(spectra, lab, options), spectra_inputs(new, NULL, options, "new"))
  job_frame("tune-steps", inputs, options)
}

loam_tune_window <- function(spectra, lab = NULL, ...) {
  options <- with_property(list(...), lab)
  job_frame("tune-window", spectra_inputs(spectra, lab, options), options)
}

loam_select <- function(spectra, n, ..., lab = NULL, analysed = NULL) {
  options <- with_property(list(n = n, ...), lab)
  inputs <- c(spectra_inputs(spectra, lab, options), sheet_inputs("analysed", analysed))
  job_frame("select", inputs, options)
}

loam_explore <- function(spectra, lab = NULL, ...) {
  sets <- if (is.list(spectra) && !is.data.frame(spectra)) spectra else list(spectra = spectra)
  labels <- if (is.null(names(sets))) paste("set", seq_along(sets)) else names(sets)
  inputs <- Map(function(set, label) spectra_inputs(set, NULL, list(...), name = label), sets, labels)
  inputs <- c(unlist(inputs, recursive = FALSE), sheet_inputs("lab", lab))
  job_tables("explore", inputs, list(...), class = "loam_exploration")
}

loam_check <- function(spectra, ...) {
  job_tables("check", spectra_inputs(spectra, NULL, list(...)), list(...))
}

loam_peaks <- function(spectra, ...) {
  job_tables("peaks", spectra_inputs(spectra, NULL, list(...)), list(...))
}
