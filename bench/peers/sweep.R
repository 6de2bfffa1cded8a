# The peers of the sweep. Run it from bench/.
# Usage: sweep.R LIBRARY NEW LAB PROPERTY FOLDER PACKAGE... < EXPRESSIONS
# An expression sees the spectra `x` and `new`, the values `y`, and the functions below. For each, this prints
# its CPU seconds, those of reading either table, and those of writing any spectra that it gives. The first of
# those spectra are left in FOLDER/1.csv, 2.csv and so on.
source("peers/recipes.R")
source("timers/timing.R")
given <- commandArgs(TRUE)
for (package in given[-(1:5)]) suppressMessages(loadNamespace(package))
rising <- function(x) x[, order(positions(x))]
x <- rising(read_spectra(given[1]))
new <- rising(read_spectra(given[2]))
lab <- fread(given[3])
y <- lab[[given[4]]][match(rownames(x), lab$sample_id)]
axis <- positions(x)

# The clock also counts work that is spared, at what it would have taken.
spared <- list2env(list(seconds = 0))
real_cpu <- cpu
cpu <- function() real_cpu() + spared$seconds

# Runs `work` on the first `count` rows or files. Its time is scaled up by this power of the share.
on_part <- function(whole, count, work, power = 1) {
  if (count >= NROW(whole)) return(work(whole))
  began <- real_cpu()
  part <- head(whole, count)
  gc() # Or a collection of earlier garbage might be scaled up too.
  spared$seconds <- spared$seconds - (real_cpu() - began)
  began <- cpu()
  result <- work(part)
  spared$seconds <- spared$seconds + (cpu() - began) * ((NROW(whole) / count)^power - 1)
  result
}

each_file <- function(folder, reader, count = 20) {
  on_part(list.files(folder, full.names = TRUE), count, function(files) lapply(files, reader))
}

# A set after a chain of steps. It is treated once, and charged each time.
treated <- function(chain, set = "x") {
  key <- paste(chain, set)
  if (is.null(spared[[key]])) {
    began <- real_cpu()
    spared[[paste(key, "time")]] <- time_call(function() spared[[key]] <- treat(chain, list(get(set)))[[1]])
    spared$seconds <- spared$seconds - (real_cpu() - began)
  }
  spared$seconds <- spared$seconds + spared[[paste(key, "time")]]
  spared[[key]]
}

nearest <- function(known, unknown, method) {
  search_neighbors(known, unknown, diss_method = method, Yr = y, neighbors = neighbors_k(20))
}

# resemble's defaults, but for the number of components of its distance, which takes minutes to choose.
usual_mbl <- function(known, values, unknown) {
  sizes <- neighbors_k(c(50, 80, 120, 200))
  mbl(known, values, unknown, neighbors = sizes, diss_method = diss_pca(ncomp_fixed(15)), verbose = FALSE)
}

global_pls <- function(known, values, unknown) {
  model <- pls::plsr(values ~ known, ncomp = 30, validation = "CV")
  predict(model, unknown, ncomp = which.min(model$validation$PRESS))
}

# The first of five folds; the others take as long.
validated_pls <- function(known) {
  on_part(1:5, 1, function(fold) {
    held <- seq_along(y) %% 5 == fold
    global_pls(known[!held, ], y[!held], known[held, ])
  })
}

best_line <- function(known, unknown) {
  models <- lapply(seq_len(ncol(known)), function(j) lm(y ~ band, list(band = known[, j])))
  best <- which.min(vapply(models, deviance, 0))
  predict(models[[best]], list(band = unknown[, best]), interval = "prediction")
}

rank_chains <- function(first, chains) {
  gridded <- list(treated(first))
  for (chain in chains) pls::plsr(y ~ treat(chain, gridded)[[1]], ncomp = 20, scale = TRUE, validation = "CV")
}

rank_windows <- function(known, windows) {
  for (window in windows) {
    found <- dissimilarity(known, diss_method = diss_correlation(ws = window, center = TRUE, scale = TRUE))
    diss_evaluate(found$dissimilarity, as.matrix(head(y, nrow(known))))
  }
}

# Two models' leave-one-out densities, from simulated log likelihoods of 4,000 draws.
log_likelihoods <- matrix(dnorm(rnorm(4000 * 200, 0.5, 0.2), log = TRUE), 4000)
compare_by_loo <- function() {
  on_part(seq_along(y), 100, function(samples) {
    fits <- lapply(1:2, function(model) loo::loo(log_likelihoods[, samples + model], r_eff = rep(1, 100)))
    loo::loo_compare(fits)
  })
}

write_spectra <- function(spectra, path) fwrite(as.data.table(spectra, keep.rownames = TRUE), path)

reading <- vapply(given[1:2], function(path) time_call(function() read_spectra(path)), 0)
some <- head(x, 1000)
writing_a_value <- time_call(function() write_spectra(some, file.path(given[5], "some.csv"))) / length(some)

lines <- readLines("stdin")
for (i in seq_along(lines)) {
  expression <- str2lang(lines[i])
  seconds <- time_call(function() spared$result <- suppressWarnings(eval(expression)))
  written <- 0
  if (is.matrix(spared$result)) {
    written <- nrow(x) * ncol(spared$result)
    path <- file.path(given[5], paste0(i, ".csv"))
    fwrite(as.data.table(head(spared$result, 20)), path, col.names = FALSE)
  }
  cat("seconds", seconds, reading, written * writing_a_value, "\n")
}
