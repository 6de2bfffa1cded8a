# The parts of a library study in resemble and prospectr, from the same CSV files as loamspec.
# Usage: study.R WORK FILE...
# Prints the CPU seconds, start-up aside, of reading and then of the work, and on a second line what it found.
suppressMessages({
  library(data.table)
  library(prospectr)
  library(resemble)
})
given <- commandArgs(TRUE)
properties <- c("organic_carbon_g_kg", "clay_pct")

read_spectra <- function(path, resampled = TRUE) {
  table <- fread(path, header = TRUE)
  spectra <- as.matrix(table[, -1])
  if (resampled) spectra <- resample(spectra, as.numeric(colnames(spectra)), seq(4000, 600, -16))
  rownames(spectra) <- table[[1]]
  spectra
}

read_library <- function(spectra, lab) {
  x <- read_spectra(spectra)
  sheet <- as.data.frame(fread(lab))
  y <- as.matrix(sheet[match(rownames(x), sheet$sample_id), properties])
  list(x = x[complete.cases(y), ], y = y[complete.cases(y), ])
}

# The library and the new spectra after a chain such as "snv,savgol:1:2:5".
treat <- function(chain, sets) {
  for (step in strsplit(strsplit(chain, ",")[[1]], ":")) {
    n <- as.numeric(step[-1])
    reference <- colMeans(sets[[1]])
    sets <- lapply(sets, function(x) {
      switch(step[1],
        savgol = (-1)^n[1] * savitzkyGolay(x, n[1], n[2], n[3]),
        snv = standardNormalVariate(x),
        msc = msc(x, reference),
        detrend = detrend(x, as.numeric(colnames(x)), n[1], snv = FALSE) - rowMeans(x)
      )
    })
  }
  sets
}

rebuilding_score <- function(x, y, new) {
  model <- ortho_projection(x, Yr = scale(y), ncomp = ncomp_fixed(20), method = "pls", scale = TRUE)
  rebuilt <- predict(model, new) %*% model$X_loadings
  real <- scale(new)
  sqrt(mean((real - scale(rebuilt))^2)) / diff(range(real))
}

works <- list(
  # FILE: library, sheet, new spectra, and then chains. With `cv`, ten-fold cross-validation too.
  steps = function(cv = FALSE) {
    known <- read_library(given[2], given[3])
    new <- read_spectra(given[4])
    function() {
      vapply(given[-(1:4)], function(chain) {
        sets <- treat(chain, list(known$x, new))
        if (cv) pls::plsr(scale(known$y) ~ sets[[1]], ncomp = 20, scale = TRUE, validation = "CV")
        rebuilding_score(sets[[1]], known$y, sets[[2]])
      }, 0)
    }
  },
  "steps-cv" = function() works$steps(cv = TRUE),
  # FILE: library, sheet.
  window = function() {
    known <- read_library(given[2], given[3])
    function() {
      x <- treat("savgol:2:2:17,msc", list(known$x))[[1]]
      vapply(seq(31, 121, 10), function(window) {
        found <- dissimilarity(x, diss_method = diss_correlation(ws = window, center = TRUE, scale = TRUE))
        diss_evaluate(found$dissimilarity, known$y)$eval[1, "rmsd"]
      }, 0)
    }
  },
  # FILE: spectra, and then how many to choose.
  "kennard-stone" = function() {
    x <- read_spectra(given[2], resampled = FALSE)
    function() rownames(x)[kenStone(x, as.integer(given[3]), metric = "euclid")$model]
  },
  # FILE: two tables of spectra, and a sheet of sample_id, carbon and role (library, spike or new).
  spiked = function() {
    x <- rbind(read_spectra(given[2]), read_spectra(given[3]))
    sheet <- fread(given[4])
    function() {
      ids <- split(sheet$sample_id, sheet$role)
      sets <- treat("savgol:2:2:17,msc", list(x[ids$library, ], x[ids$spike, ], x[ids$new, ]))
      found <- mbl(
        Xr = rbind(sets[[2]], sets[[1]]),
        Yr = sheet$carbon[match(c(ids$spike, ids$library), sheet$sample_id)],
        Xu = sets[[3]], spike = seq_along(ids$spike), neighbors = neighbors_k(seq(150, 500, 10)),
        diss_method = diss_correlation(ws = 71, center = TRUE, scale = TRUE),
        fit_method = fit_wapls(5, 30, method = "simpls", scale = TRUE),
        control = mbl_control(range_prediction_limits = FALSE, allow_parallel = FALSE), verbose = FALSE
      )
      length(found$results)
    }
  }
)

reading <- system.time(work <- works[[given[1]]]())
working <- system.time(found <- work())
cat(sum(reading[1:2]), sum(working[1:2]), "\n")
cat(found, "\n")
