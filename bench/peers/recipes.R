# What the peers' scripts share: tables, chains of steps and the published local recipe, in R's packages.
suppressMessages({
  library(data.table)
  library(prospectr)
  library(resemble)
})

read_spectra <- function(path) as.matrix(fread(path, header = TRUE), rownames = 1)

positions <- function(x) as.numeric(colnames(x))

# A list of sets after a chain such as "snv,savgol:1:2:5", which learns from the first.
treat <- function(chain, sets) {
  for (step in strsplit(strsplit(chain, ",")[[1]], ":")) {
    n <- as.numeric(step[-1])
    reference <- if (step[1] == "msc") colMeans(sets[[1]])
    sets <- lapply(sets, function(x) {
      switch(step[1],
        resample = resample(x, positions(x), seq(n[1], n[2], -n[3])),
        savgol = savitzkyGolay(x, n[1], n[2], n[3]),
        snv = standardNormalVariate(x),
        msc = msc(x, reference),
        detrend = detrend(x, positions(x), n[1], snv = FALSE)
      )
    })
  }
  sets
}

published_mbl <- function(known, values, new, k = seq(150, 500, 10), components = c(5, 30), method = "simpls",
                          ...) {
  mbl(
    Xr = known, Yr = values, Xu = new, neighbors = neighbors_k(k),
    diss_method = diss_correlation(ws = 71, center = TRUE, scale = TRUE),
    fit_method = fit_wapls(components[1], components[2], method = method, scale = TRUE),
    control = mbl_control(
      validation_type = if (length(k) > 1) "NNv" else "none",
      range_prediction_limits = FALSE, allow_parallel = FALSE, blas_threads = 1
    ),
    verbose = FALSE, ...
  )
}
