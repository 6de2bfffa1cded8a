test_that("validation takes folds and test sets in any form", {
  validate <- function(...) {
    loam_validate(..., property = "carbon_pct", method = "pls", components = 8, quiet = TRUE)
  }
  folds <- data.frame(sample_id = lab$sample_id, fold = rep(1:3, length.out = nrow(lab)))
  by_sheet <- validate(soils, lab, folds = folds)
  expect_identical(validate(soils, merge(lab, folds), folds = "fold")$figures, by_sheet$figures)
  expect_equal(summary(by_sheet)$rmse, with(by_sheet$predictions, sqrt(mean((measured - prediction)^2))))
  tested <- validate(soils, lab, test = scans, test_lab = rep(1, nrow(scans)) + seq_len(nrow(scans)))
  expect_equal(tested$predictions$prediction, expected)
})

test_that("an extended model equals one trained on all samples", {
  old <- quick(soils[1:400, ], lab, property = "carbon_pct")
  grown <- loam_extend(old, soils[-(1:400), ], lab, quiet = TRUE)
  expect_equal(values_of(grown), expected)
  expect_identical(unique(grown$extension$property), "carbon_pct")
})

test_that("steps learn from fit_on", {
  treated <- loam_preprocess(scans, "msc", fit_on = soils)
  fit <- stats::coef(stats::lm(scans[1, ] ~ colMeans(soils)))
  expect_equal(treated[1, ], (scans[1, ] - fit[[1]]) / fit[[2]])
})

test_that("selection leaves out what has been analysed", {
  first <- loam_select(soils, 4, method = "kennard-stone", quiet = TRUE)
  more <- loam_select(soils, 4, method = "kennard-stone", analysed = first["sample_id"], quiet = TRUE)
  expect_length(union(first$sample_id, more$sample_id), 8)
})

test_that("sets and models keep their names", {
  expect_setequal(loam_explore(list(old = soils, new = scans), quiet = TRUE)$scores$set, c("old", "new"))
  peat <- loam_load("builtin:peat")
  compared <- suppressMessages(loam_compare(peat, "builtin:peat", third = peat))
  expect_setequal(summary(compared)$model, c("peat", "builtin:peat", "third"))
})

test_that("results print, and plot without changing the device's settings", {
  expect_output(print(model), "carbon_pct")
  expect_output(print(soils), "618 scans of absorbance")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  both <- quick(soils, lab, property = c("carbon_pct", "cec_meq_100g"))
  expect_silent(plot(predict(both, scans, quiet = TRUE), ylab = "mine"))
  expect_identical(graphics::par("mfrow"), c(1L, 1L))
})

test_that("a frame's columns can be kept, and its samples spiked", {
  frame <- transform(data.frame(sample_id = rownames(scans), site = "a"), depth = 1:12)
  frame$spc <- scans
  wide <- predict(model, frame, wide = TRUE, keep = c("site", "depth"), quiet = TRUE)
  expect_identical(wide$carbon_pct, expected)
  expect_identical(wide$depth[5], "5")
  local <- loam_train(soils, lab, property = "carbon_pct", method = "local", quiet = TRUE)
  expect_identical(values_of(local, spike = data.frame(sample_id = "soil620", carbon_pct = 3.5))[2], 3.5)
})
