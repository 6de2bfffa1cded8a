# The local-learning peers, from the same CSV files as loamspec.
# Usage: local.R WORK LIBRARY LAB NEW PROPERTY SPACING K COMPONENTS THREADS
# Prints the seconds, start-up aside, that reading with pretreatment and then the work took.
suppressMessages({
  library(data.table)
  library(prospectr)
  library(resemble)
})
given <- as.list(commandArgs(TRUE))
names(given) <- c("work", "library", "lab", "new", "property", "spacing", "k", "components", "threads")
numbers <- function(text) as.numeric(strsplit(text, ":")[[1]])
k <- numbers(given$k)
k <- if (length(k) == 3) seq(k[1], k[2], k[3]) else k
components <- numbers(given$components)
threads <- as.integer(given$threads)

pretreat <- function(path) {
  table <- fread(path, header = TRUE, nThread = threads)
  axis <- as.numeric(names(table)[-1])
  spectra <- resample(as.matrix(table[, -1]), axis, seq(4000, 600, -as.numeric(given$spacing)))
  rownames(spectra) <- table[[1]]
  savitzkyGolay(spectra, m = 2, p = 2, w = 17)
}

local_pls <- function(method) {
  function(known, values, unknown) {
    mbl(
      Xr = known, Yr = values, Xu = unknown, neighbors = neighbors_k(k),
      diss_method = diss_correlation(ws = 71, center = TRUE, scale = TRUE),
      fit_method = fit_wapls(components[1], components[2], method = method, scale = TRUE),
      control = mbl_control(
        validation_type = if (length(k) > 1) "NNv" else "none",
        range_prediction_limits = FALSE, allow_parallel = FALSE, blas_threads = threads
      ),
      verbose = FALSE
    )
  }
}

works <- list(
  simpls = local_pls("simpls"),
  mpls = local_pls("mpls"),
  # One fit per size and sample, as many as our validation makes; it has no weighted average.
  lwpls = function(known, values, unknown) {
    for (size in k) {
      predict(lwpls::lwpls_fit(known, values, num_comp = components[2], neighbors = size), unknown)
    }
  },
  correlation = function(known, values, unknown) {
    dissimilarity(known, unknown, diss_correlation(ws = 71, center = TRUE, scale = TRUE))
  }
)
if (given$work == "lwpls") invisible(loadNamespace("lwpls"))

reading <- system.time({
  known <- pretreat(given$library)
  reference <- colMeans(known)
  known <- msc(known, reference)
  unknown <- msc(pretreat(given$new), reference)
  lab <- fread(given$lab)
  values <- lab[[given$property]][match(rownames(known), lab$sample_id)]
})
working <- system.time(works[[given$work]](known, values, unknown))
cat(reading[["elapsed"]], working[["elapsed"]])
