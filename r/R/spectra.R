# Spectra are a matrix that also knows the unit of its axis, and its signal.

loam_spectra <- function(x, positions = NULL, ids = NULL, axis = NA, signal = NA) {
  x <- if (is.null(dim(x))) t(x) else as.matrix(x)
  if (!is.numeric(x)) fail("spectra must be numeric")
  if (!is.null(positions)) {
    if (!is.numeric(positions) || length(positions) != ncol(x)) fail("give a position for each band")
    short <- sprintf("%.15g", positions)
    colnames(x) <- ifelse(as.numeric(short) == positions, short, sprintf("%.17g", positions))
  }
  if (!is.null(ids)) rownames(x) <- as_ids(ids)
  if (!isTRUE(axis %in% c(axis_units, NA))) fail("axis must be cm-1 or nm")
  if (!isTRUE(signal %in% c(signals, NA))) fail("signal must be one of ", toString(signals))
  structure(x, axis = as.character(axis), signal = as.character(signal), class = spectra_class)
}

spectra_class <- c("loam_spectra", "matrix", "array")

`[.loam_spectra` <- function(x, ...) {
  part <- NextMethod()
  if (!is.matrix(part)) return(part)
  structure(part, axis = attr(x, "axis"), signal = attr(x, "signal"), class = spectra_class)
}

# Whatever changes the values gives a plain matrix. Else log10(1 / x) would still pass for reflectance,
# and be converted a second time.
as.matrix.loam_spectra <- function(x, ...) {
  attributes(x) <- attributes(x)[intersect(c("dim", "dimnames", "names"), names(attributes(x)))]
  x
}

Ops.loam_spectra <- function(e1, e2) as.matrix.loam_spectra(NextMethod())

Math.loam_spectra <- function(x, ...) get(.Generic)(as.matrix(x), ...)

`[<-.loam_spectra` <- function(x, ..., value) as.matrix.loam_spectra(NextMethod())

t.loam_spectra <- function(x) t(as.matrix(x))

as.data.frame.loam_spectra <- function(x, ...) {
  ids <- if (is.null(rownames(x))) as.character(seq_len(nrow(x))) else rownames(x)
  as_frame(list(sample_id = ids, spc = x))
}

print.loam_spectra <- function(x, ...) {
  stated <- function(name, otherwise) if (is.na(attr(x, name))) otherwise else attr(x, name)
  cat(sprintf("%d scans of %s, %d bands from %s to %s %s\n", nrow(x), stated("signal", "an unstated signal"),
              ncol(x), colnames(x)[1], colnames(x)[ncol(x)], stated("axis", "(unit unstated)")))
  print(as.matrix(x[seq_len(min(6, nrow(x))), seq_len(min(6, ncol(x))), drop = FALSE]), ...)
  invisible(x)
}
