# Okabe and Ito's colours, which colour-blind readers can tell apart.
colours_for <- function(groups) {
  grDevices::palette.colors(9, "Okabe-Ito")[c(6, 2, 7, 4, 8, 3, 1, 9)][(seq_along(groups) - 1) %% 8 + 1]
}

# Calls `draw` with the defaults, which the user's arguments override.
draw_with <- function(draw, defaults, ...) do.call(draw, utils::modifyList(defaults, list(...)))

points_by_group <- function(x, y, groups, defaults, ...) {
  groups <- addNA(as.factor(groups), ifany = TRUE)
  colours <- colours_for(levels(groups))
  is_used <- levels(groups) %in% groups
  draw_with(graphics::plot, c(list(x = x, y = y, pch = 16, cex = 0.7, col = colours[groups]), defaults), ...)
  if (nlevels(groups) > 1) {
    graphics::legend("topleft", levels(groups)[is_used], col = colours[is_used], pch = 16, bty = "n")
  }
  colours[groups]
}

# Calls draw(rows, label) in a panel for each property.
panel_per_property <- function(table, draw) {
  if (is.null(table$property)) fail("the plot needs a row per sample and property; leave out wide = TRUE")
  properties <- unique(table$property)
  if (length(properties) > 1) {
    before <- graphics::par(mfrow = rev(grDevices::n2mfrow(length(properties))))
    on.exit(graphics::par(before))
  }
  for (property in properties) {
    rows <- table[table$property == property, ]
    unit <- rows$unit[1]
    draw(rows, if (isTRUE(unit != "")) sprintf("%s (%s)", property, unit) else property)
  }
}

# A verdict has the same colour in every plot.
verdicts_of <- function(rows) {
  if (is.null(rows$verdict)) return(rep("", nrow(rows)))
  factor(rows$verdict, union(c("ok", "caution", "outside", "rescan"), rows$verdict))
}

plot.loam_spectra <- function(x, ...) {
  positions <- matrix_parts(x)$positions
  unit <- attr(x, "axis")
  is_wavenumber <- identical(unit, "cm-1")
  label <- if (is_wavenumber) "Wavenumber (1/cm)" else if (is.na(unit)) "Position" else "Wavelength (nm)"
  draw_with(graphics::matplot, list(
    x = positions, y = t(x), type = "l", lty = 1, col = grDevices::adjustcolor(colours_for(1), 0.4),
    xlim = sort(range(positions), decreasing = is_wavenumber), xlab = label,
    ylab = if (is.na(attr(x, "signal"))) "Value" else attr(x, "signal")
  ), ...)
  invisible(x)
}

plot.loam_predictions <- function(x, ...) {
  panel_per_property(x, function(rows, label) {
    place <- rank(rows$prediction, ties.method = "first")
    limits <- range(rows$prediction, rows$lower, rows$upper, finite = TRUE)
    defaults <- list(xlab = "Samples, by prediction", ylab = label, ylim = limits)
    colours <- points_by_group(place, rows$prediction, verdicts_of(rows), defaults, ...)
    if (!is.null(rows$lower)) {
      graphics::segments(place, rows$lower, place, rows$upper, col = grDevices::adjustcolor(colours, 0.4))
    }
  })
  invisible(x)
}

plot.loam_validation <- function(x, ...) {
  panel_per_property(x$predictions, function(rows, label) {
    limits <- range(rows$measured, rows$prediction, finite = TRUE)
    defaults <- list(xlab = "Measured", ylab = "Predicted", main = label, xlim = limits, ylim = limits)
    groups <- if (is.null(rows$strategy)) verdicts_of(rows) else rows$strategy
    points_by_group(rows$measured, rows$prediction, groups, defaults, ...)
    graphics::abline(0, 1, col = "grey50")
  })
  invisible(x)
}

plot.loam_exploration <- function(x, ..., components = 1:2) {
  columns <- paste0("pc", components)
  if (length(columns) != 2 || !all(columns %in% names(x$scores))) fail("choose two of the components")
  labels <- sprintf("PC %d (%.1f %%)", components, 100 * x$variance$variance_share[components])
  groups <- if (is.null(x$scores[["group"]])) x$scores$set else x$scores[["group"]]
  defaults <- list(xlab = labels[1], ylab = labels[2])
  points_by_group(x$scores[[columns[1]]], x$scores[[columns[2]]], groups, defaults, ...)
  invisible(x)
}

plot.loam_model <- function(x, ...) {
  plot(job_value("library", model_input(x)), ...)
  invisible(x)
}
