test_that("a model survives its file, saveRDS and the collector", {
  path <- tempfile()
  loam_save(model, path)
  expect_identical(values_of(loam_load(path)), expected)
  for (version in 2:3) {
    saveRDS(loam_load(path), rds <- tempfile(), version = version)
    gc()
    again <- readRDS(rds)
    expect_identical(values_of(again), expected)
    expect_identical(values_of(unserialize(serialize(again, NULL))), expected)
  }
})

test_that("models go into and come out of forked workers", {
  parts <- parallel::mclapply(1:2, function(i) values_of(model, scans[i, ]), mc.cores = 2)
  expect_identical(unlist(parts), expected[1:2])
  trained <- parallel::mclapply(1:2, function(i) quick(soils, lab, property = "carbon_pct"), mc.cores = 2)
  expect_identical(values_of(trained[[2]]), expected)
})

test_that("a model that is gone or damaged is an ordinary error", {
  for (handle in list(NULL, 1, methods::new("externalptr"))) {
    expect_error(values_of(structure(list(handle = handle), class = "loam_model")), "no longer holds a model")
  }
  bytes <- serialize(model, NULL)
  place <- length(bytes) %/% 2 + 0:63
  bytes[place] <- !bytes[place]
  expect_error(values_of(unserialize(bytes)), "damaged", class = "loam_input_error")
})

test_that("notes are messages, and skipped files a warning", {
  expect_message(predict(model, scans[c(1, 1), ]), "averaged 2 scans")
  expect_silent(predict(model, scans[c(1, 1), ], quiet = TRUE))
  writeLines("not a spectrum", bad <- tempfile(fileext = ".csv"))
  expect_warning(loam_read(c(library_path, bad), quiet = TRUE), basename(bad), class = "loam_skipped")
})

test_that("a handler or an interrupt ends a long call at once", {
  endless <- function(...) {
    loam_train(loam_example("peat/library.csv.gz"), loam_example("peat/lab.csv"), property = "holocellulose",
               preset = "teickner2022", thin = 1000, draws = 10000, ...)
  }
  expect_match(tryCatch(endless(), message = conditionMessage), ".")
  system(sprintf("(sleep 1; kill -INT %d) &", Sys.getpid()))
  expect_identical(tryCatch(endless(quiet = TRUE), interrupt = function(condition) "stopped"), "stopped")
  expect_identical(values_of(model), expected)
})
