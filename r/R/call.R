# Calls of the C library (loamspec/call.h). An input is list(kind, role, name, content); src/call.c reads it.

fail <- function(..., kind = "usage") {
  stop(errorCondition(paste0(...), class = c(paste0("loam_", kind, "_error"), "loam_error")))
}

# Called from C with a loam_status.
fail_with_status <- function(status, text) {
  fail(text, kind = c("usage", "input", "output", "memory", "cancelled")[status])
}

input <- function(kind, role, content, name = NULL) list(list(kind, role, name, content))

file_input <- function(role, paths, name = NULL) {
  if (!is.character(paths)) fail("expected the path of a file for ", role, ", not ", class(paths)[1])
  input("files", role, path.expand(paths), name)
}

model_input <- function(model, name = NULL) {
  if (is.character(model)) return(file_input("model", model, name))
  if (!inherits(model, "loam_model")) fail("expected a model or its path, not ", class(model)[1])
  input("model", "model", model[["handle"]], name)
}

# Numbers in full, where as.character would give 1e+05. An infinite one is an open end: bounds = c(0, Inf).
option_words <- function(value) {
  if (is.logical(value)) return(tolower(value))
  if (!is.numeric(value)) return(as.character(unlist(value)))
  words <- sprintf("%.15g", value)
  words[is.infinite(value)] <- ""
  words[is.na(value)] <- NA
  words
}

run_job <- function(job, inputs, options = list()) {
  if (length(options) && (is.null(names(options)) || !all(nzchar(names(options))))) {
    fail("every option needs a name, as in property = \"carbon_pct\"")
  }
  for (name in intersect(c("where", "test_where", "rename"), names(options))) {
    pairs <- options[[name]]
    if (!is.null(names(pairs))) options[[name]] <- paste0(names(pairs), "=", vapply(pairs, as_ids, ""))
  }
  quiet <- isTRUE(options[["quiet"]])
  options <- options[names(options) != "quiet" & !vapply(options, is.null, NA)]
  skips <- character()
  on_note <- function(note) {
    if (length(skips) < 3 && startsWith(note, "skipped ")) skips <<- c(skips, note)
    if (!quiet) message(note)
  }
  answer <- .Call(C_run_job, job, lapply(options, option_words), inputs, on_note)
  if (answer$skipped > 0) {
    text <- paste(answer$skipped, "of the files or scans could not be used:", paste(skips, collapse = "; "))
    warning(warningCondition(text, class = "loam_skipped"))
  }
  answer
}

# The model or spectra that a job gives.
job_value <- function(...) run_job(...)$value

job_frame <- function(...) as_frame(run_job(...)$tables[[1]])

job_tables <- function(..., class = NULL) as_tables(run_job(...)$tables, class)

as_frame <- function(columns, class = NULL) {
  rows <- if (length(columns)) length(columns[[1]]) else 0L
  structure(columns, class = c(class, "data.frame"), row.names = .set_row_names(rows))
}

as_tables <- function(tables, class = NULL) {
  names(tables) <- chartr("-", "_", names(tables))
  structure(lapply(tables, as_frame), class = c(class, "loam_tables"))
}

print.loam_tables <- function(x, n = 12, ...) {
  for (name in names(x)[vapply(x, nrow, 0L) > 0]) {
    cat("$", name, "\n", sep = "")
    print(utils::head(x[[name]], n), row.names = FALSE, ...)
    cat(if (nrow(x[[name]]) > n) sprintf("and %d more rows\n", nrow(x[[name]]) - n), "\n", sep = "")
  }
  invisible(x)
}

summary.loam_tables <- function(object, ...) object[[1]]

as.data.frame.loam_tables <- function(x, ...) x[[1]]
