# Spectra and laboratory values as R users hold them, to the inputs of a call.

# In the order of loam_axis_unit and loam_signal, after "unknown".
axis_units <- c("cm-1", "nm")
signals <- c("absorbance", "reflectance", "reflectance-percent", "transmittance", "transmittance-percent")

# Long whole numbers are barcodes, and go as text.
as_cells <- function(cells) {
  if (!is.numeric(cells) || inherits(cells, "integer64")) return(as.character(cells))
  if (any(abs(cells) >= 1e15 & is.finite(cells))) as_ids(cells) else as.double(cells)
}

as_ids <- function(cells) {
  if (!is.double(cells) || is.object(cells)) return(as.character(cells))
  replace(sprintf("%.16g", cells), is.na(cells), NA)
}

# A one-column matrix, as scale() gives, counts as a column.
plain_columns <- function(columns) {
  columns <- unclass(columns)
  lapply(columns[vapply(columns, function(cells) !is.list(cells) && NCOL(cells) == 1, NA)], as_cells)
}

# Scans that come one at a time have the same thousands of headings, which are then read once.
last_layout <- new.env()

band_layout <- function(headings) {
  if (!identical(headings, last_layout$headings)) {
    list2env(list(layout = .Call(C_find_bands, headings), headings = headings), last_layout)
  }
  last_layout$layout
}

matrix_parts <- function(values) {
  if (is.numeric(values) && is.null(dim(values))) values <- t(values)
  if (!is.numeric(values) || length(dim(values)) != 2) {
    fail("spectra must be a numeric matrix, a data frame, or paths")
  }
  layout <- band_layout(as.character(dimnames(values)[[2]]))
  # In a table a lone band far from the others is taken for a year or a depth, but these are all bands.
  if (inherits(values, "loam_spectra") && anyNA(layout$positions)) {
    layout$positions <- suppressWarnings(as.numeric(colnames(values)))
  }
  if (length(layout$positions) == 0 || anyNA(layout$positions)) {
    fail("every column of the spectra must be named by its band's position, such as 4000 or X4000",
         kind = "input")
  }
  if (inherits(values, "loam_spectra")) {
    layout$kinds <- c(match(attr(values, "axis"), axis_units, 0L)[1],
                      match(attr(values, "signal"), signals, 0L)[1])
  }
  if (!is.double(values)) storage.mode(values) <- "double"
  list(values = values, positions = layout$positions, ids = dimnames(values)[[1]], kinds = layout$kinds,
       columns = list())
}

# The matrix column, such as `spc`, or else the columns that are named by position.
frame_spectra <- function(frame, positions) {
  is_wide <- names(frame) == "spc"
  if (!any(is_wide) && all(is.na(positions))) is_wide <- vapply(frame, NCOL, 0) > 1
  if (sum(is_wide) > 1) fail("the data frame has several matrix columns; name the spectra's one spc")
  if (any(is_wide)) {
    values <- frame[[which(is_wide)]]
    if (is.data.frame(values)) values <- as.matrix(values)
    return(list(values = values, is_used = is_wide))
  }
  is_band <- !is.na(positions)
  if (!any(is_band)) {
    fail("the data frame needs a matrix column spc, or columns named by band positions, such as X4000",
         kind = "input")
  }
  bands <- unclass(frame)[is_band]
  is_number <- vapply(bands, is.numeric, NA)
  if (!all(is_number)) fail("the band ", names(bands)[!is_number][1], " is not numeric", kind = "input")
  values <- unlist(bands, use.names = FALSE)
  attributes(values) <- list(dim = c(nrow(frame), length(bands)), dimnames = list(NULL, names(bands)))
  list(values = values, is_used = is_band)
}

frame_parts <- function(frame, id_column) {
  layout <- .Call(C_find_bands, names(frame))
  found <- frame_spectra(frame, layout$positions)
  parts <- matrix_parts(found$values)
  parts$columns <- plain_columns(unclass(frame)[!found$is_used])
  if (is.null(id_column) && !is.na(layout$id_column)) id_column <- names(frame)[layout$id_column]
  if (!is.null(id_column)) {
    if (!isTRUE(id_column %in% names(parts$columns))) {
      fail("the spectra have no column '", id_column[1], "' for id_column", kind = "input")
    }
    parts$ids <- as_ids(frame[[id_column]])
  } else if (is.character(attr(frame, "row.names")) || (is.null(parts$ids) && .row_names_info(frame) > 0)) {
    parts$ids <- row.names(frame)
  }
  parts
}

# A sheet's columns, with its names as ids if it has any. Row numbers are not names.
sheet_columns <- function(sheet, name = "y") {
  if (is.data.frame(sheet)) {
    ids <- if (is.character(attr(sheet, "row.names"))) row.names(sheet)
  } else if (is.numeric(sheet)) {
    ids <- if (is.matrix(sheet)) rownames(sheet) else names(sheet)
    headings <- if (is.null(colnames(sheet))) name else colnames(sheet)
    if (length(headings) != NCOL(sheet)) fail("give the laboratory values in columns named by property")
    sheet <- stats::setNames(split(as.vector(sheet), col(as.matrix(sheet))), headings)
  } else {
    fail("laboratory values must be a data frame, numbers or a path, not ", class(sheet)[1])
  }
  c(if (!is.null(ids) && !"sample_id" %in% names(sheet)) list(sample_id = ids), plain_columns(sheet))
}

sheet_inputs <- function(role, sheets, property = "y") {
  if (is.null(sheets)) return(list())
  if (!is.list(sheets) || is.data.frame(sheets)) sheets <- list(sheets)
  labels <- if (length(sheets) > 1) paste(role, seq_along(sheets)) else role
  unlist(recursive = FALSE, lapply(seq_along(sheets), function(i) {
    if (is.character(sheets[[i]])) return(file_input(role, sheets[[i]]))
    input("table", role, sheet_columns(sheets[[i]], property), labels[i])
  }))
}

# The columns of `lab` if its rows go with those of the spectra, as they do unless both sides have ids.
columns_by_row <- function(lab, parts, property) {
  if (!is.numeric(lab) && !is.data.frame(lab)) return(NULL)
  columns <- sheet_columns(lab, property)
  may_have_ids <- if (is.data.frame(lab)) length(columns) > 1 else "sample_id" %in% names(columns)
  if (!may_have_ids) return(columns)
  if (!is.null(parts$ids)) return(NULL)
  if (any(vapply(parts$columns, is.character, NA))) {
    fail("it is unclear which column of the spectra holds their ids; name it with id_column", kind = "input")
  }
  columns
}

spectra_inputs <- function(x, lab = NULL, options = list(), role = "spectra", lab_role = "lab", name = NULL) {
  property <- options[["property"]]
  if (is.null(x) && role != "spectra") return(sheet_inputs(lab_role, lab, property))
  if (is.character(x) && is.null(dim(x))) {
    return(c(file_input(role, x, name), sheet_inputs(lab_role, lab, property)))
  }
  parts <- if (is.data.frame(x)) frame_parts(x, options[["id_column"]]) else matrix_parts(x)
  by_row <- columns_by_row(lab, parts, property)
  parts$columns[names(by_row)] <- by_row
  c(input("matrix", role, parts, name), if (is.null(by_row)) sheet_inputs(lab_role, lab, property))
}

# Bare numbers need no `property`.
with_property <- function(options, lab) {
  if (is.null(options[["property"]]) && is.numeric(lab)) {
    options[["property"]] <- if (is.null(colnames(lab))) "y" else colnames(lab)
  }
  options
}
