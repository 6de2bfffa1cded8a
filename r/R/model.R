# src/model.c says how a model's handle survives saveRDS.
as_model <- function(handle) structure(list(handle = handle), class = "loam_model")

loam_train <- function(spectra, lab = NULL, ...) {
  options <- with_property(list(...), lab)
  as_model(job_value("train", spectra_inputs(spectra, lab, options), options))
}

loam_extend <- function(model, spectra, lab = NULL, ...) {
  answer <- run_job("extend", c(model_input(model), spectra_inputs(spectra, lab, list(...))), list(...))
  extended <- as_model(answer$value)
  extended$extension <- as_frame(as.list(answer$tables$extension))
  extended
}

loam_load <- function(path) as_model(job_value("load", file_input("model", path)))

loam_save <- function(model, path) {
  run_job("save", c(model_input(model), file_input("output", path)))
  invisible(model)
}

predict.loam_model <- function(object, newdata, ..., spike = NULL, tables = FALSE) {
  if (missing(newdata)) fail("give the spectra to predict as newdata; loam_validate predicts the library")
  options <- list(...)
  inputs <- c(model_input(object), spectra_inputs(newdata, NULL, options), sheet_inputs("spike", spike))
  result <- run_job("predict", inputs, options)$tables
  if (tables) as_tables(result) else as_frame(result[[1]], "loam_predictions")
}

loam_draws <- function(model, newdata = NULL, ...) {
  options <- list(...)
  inputs <- c(model_input(model), if (!is.null(newdata)) spectra_inputs(newdata, NULL, options))
  job_frame("draws", inputs, options)
}

loam_compare <- function(...) {
  models <- list(...)
  labels <- vapply(as.list(substitute(list(...)))[-1], function(given) deparse(given, nlines = 1)[1], "")
  is_path <- vapply(models, is.character, NA)
  labels[is_path] <- vapply(models[is_path], `[`, "", 1)
  labels[nzchar(names(models))] <- names(models)[nzchar(names(models))]
  job_tables("compare", unlist(Map(model_input, models, labels), recursive = FALSE))
}

summary.loam_model <- function(object, ...) job_tables("describe", model_input(object))

print.loam_model <- function(x, ...) {
  tables <- summary(x)
  facts <- stats::setNames(tables$model$value, tables$model$item)
  cat(sprintf("A loamspec model: method %s, %s\n%s\n\n", facts["method"], facts["library"], facts["spectra"]))
  print(tables$properties, row.names = FALSE, ...)
  invisible(x)
}
