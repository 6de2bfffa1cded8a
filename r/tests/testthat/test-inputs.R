test_that("every way to hold a library trains the same model", {
  plain <- as.matrix(soils)
  nested <- lab
  nested$spc <- plain
  wide <- data.frame(lab, plain)
  backwards <- rev(seq_len(nrow(lab)))
  named <- stats::setNames(lab$carbon_pct, lab$sample_id)
  unnamed <- plain
  rownames(unnamed) <- NULL
  forms <- list(
    list(soils, lab_path), list(plain, lab[backwards, ]), list(nested, NULL), list(wide, NULL),
    list(plain, lab$carbon_pct), list(plain, named[backwards]), list(unnamed, lab),
    list(plain, as.matrix(lab["carbon_pct"])), list(as.data.frame(soils), list(lab[1:99, ], lab[-(1:99), ])),
    list(library_path, named), list(plain, transform(lab, sample_id = factor(sample_id))),
    list(plain, transform(lab, carbon_pct = replace(carbon_pct, is.na(carbon_pct), -9999)))
  )
  for (form in forms) {
    expect_identical(values_of(quick(form[[1]], form[[2]], property = "carbon_pct")), expected)
  }
})

test_that("every way to hold new scans predicts the same", {
  plain <- as.matrix(scans)
  for (form in list(plain, as.data.frame(scans), data.frame(plain), data.frame(spc = I(plain)))) {
    predicted <- predict(model, form, quiet = TRUE)
    expect_identical(predicted$prediction, expected)
    expect_identical(predicted$sample_id, rownames(scans))
  }
  expect_identical(values_of(model, plain[3, ]), expected[3])
  expect_equal(values_of(model, plain[, rev(seq_len(ncol(plain)))]), expected, tolerance = 1e-10)
})

test_that("ids stay text", {
  ids <- c("007", "b\u00f6den", iconv("sol \u00e9", "UTF-8", "latin1"))
  frame <- data.frame(code = ids, spc = I(as.matrix(scans[1:3, ])))
  expect_identical(predict(model, frame, id_column = "code", quiet = TRUE)$sample_id, enc2utf8(ids))
  frame$sample_id <- c(100000, 2, 1234567890123456)
  expect_identical(predict(model, frame, quiet = TRUE)$sample_id, c("100000", "2", "1234567890123456"))
})

test_that("an uneven axis survives as column names", {
  positions <- 4000 - (1:30) * 1.9285 / 7
  read <- loam_read(loam_spectra(matrix(1, 2, 30), positions))
  expect_identical(as.numeric(colnames(read)), positions)
})

test_that("changed values no longer pass for the old signal", {
  reflectance <- loam_read(scans, signal = "absorbance", to_signal = "reflectance", quiet = TRUE)
  expect_identical(attr(reflectance[1:2, ], "signal"), "reflectance")
  expect_equal(values_of(model, reflectance), expected, tolerance = 1e-10)
  expect_equal(values_of(model, log10(1 / reflectance)), expected, tolerance = 1e-10)
  reflectance[] <- -log10(reflectance)
  expect_equal(values_of(model, reflectance), expected, tolerance = 1e-10)
})

test_that("options are written as R writes them", {
  facts <- summary(loam_train(soils, lab, property = c("carbon_pct", "cec_meq_100g"), method = "local",
                              k = c(40, 60), components = 3:9, bounds = c(0, Inf), scale = TRUE, seed = 1e5,
                              steps = c("snv", "bin:20"), quiet = TRUE))$model
  expect_identical(facts$value[match(c("k", "components", "bounds", "scale", "seed", "steps"), facts$item)],
                   c("40,60", "3:9", "0:", "true", "100000", "snv,bin:20"))
  halves <- transform(lab, half = rep(c("a", "b"), length.out = nrow(lab)))
  kept <- summary(quick(soils, halves, property = "carbon_pct", where = c(half = "a")))$properties$samples
  expect_equal(kept, sum(halves$half == "a" & !is.na(lab$carbon_pct)))
})

test_that("bad input is an ordinary error", {
  plain <- as.matrix(scans)
  refused <- function(call, words) expect_error(call, words, class = "loam_error")
  refused(predict(model, replace(plain, 14, NA)), "spectrum 2 .* no finite value at 1102")
  refused(predict(model, unname(plain)), "named by its band")
  refused(predict(model, plain[, 1:300]), "1698")
  refused(predict(model, plain[, c(2, 1, 3:700)]), "rise or fall")
  refused(predict(model, plain[0, ]), "no spectra")
  refused(predict(model, plain > 0), "numeric matrix")
  refused(predict(model, array(1, c(2, 2, 2))), "numeric matrix")
  refused(predict(model, NULL), "numeric matrix")
  refused(predict(model, list(1)), "numeric matrix")
  refused(predict(model, lab), "spc")
  refused(predict(model, NA_character_), "missing")
  refused(predict(model, plain, levle = 0.5), "did you mean --level")
  refused(predict(model, plain, 0.5), "needs a name")
  refused(predict(model, plain, threads = NA), "missing value")
  refused(quick(soils, 1:3), "3 values for 618 rows")
  refused(quick(soils, lab, property = "carbn_pct"), "carbon_pct")
  refused(quick(data.frame(name = rownames(soils), spc = I(unname(soils))), lab), "named by its band")
  refused(loam_load(lab_path), "lab.csv")
  expect_error(loam_save(model, file.path(tempfile(), "m.loam")), class = "loam_output_error")
})

test_that("rows are not paired blindly where the spectra may have ids", {
  unnamed <- as.matrix(soils)
  rownames(unnamed) <- NULL
  frame <- data.frame(name = rownames(soils), spc = I(unnamed))
  expect_error(quick(frame, lab, property = "carbon_pct"), "id_column")
  expect_identical(values_of(quick(frame, lab, property = "carbon_pct", id_column = "name")), expected)
})

test_that("spectra that the user has treated are not taken for faulty scans", {
  slopes <- function(x) t(diff(t(as.matrix(x)), lag = 5))
  predicted <- predict(quick(slopes(soils), lab$carbon_pct, steps = "none"), slopes(scans), quiet = TRUE)
  expect_false("rescan" %in% predicted$verdict)
})

test_that("a column named like a number is a property, and a lone band of spectra is a band", {
  frame <- data.frame(`2020` = lab$carbon_pct, as.matrix(soils), check.names = FALSE)
  expect_identical(values_of(quick(frame, property = "2020")), expected)
  expect_identical(colnames(loam_read(scans[, c(1:30, 700)])), colnames(scans)[c(1:30, 700)])
})

test_that("pairs of names and values may be named vectors, and may be several", {
  renamed <- quick(soils, lab_path, property = c("carbon", "cec"),
                   rename = c(carbon_pct = "carbon", cec_meq_100g = "cec"))
  expect_identical(summary(renamed)$properties$property, c("carbon", "cec"))
  plots <- transform(lab, plot = rep(c(1e5, 2e5, 2e5), length.out = nrow(lab)))
  tested <- loam_validate(soils, plots, property = "carbon_pct", method = "pls", components = 8,
                          test_where = c(plot = 1e5), quiet = TRUE)
  expect_true(all(tested$predictions$sample_id %in% plots$sample_id[plots$plot == 1e5]))
})
