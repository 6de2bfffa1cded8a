library_path <- loam_example("nirsoil/library.csv.gz")
lab_path <- loam_example("nirsoil/lab.csv")
soils <- loam_read(library_path, axis = "nm", signal = "absorbance")
scans <- loam_read(loam_example("nirsoil/new.csv.gz"))[1:12, ]
lab <- read.csv(lab_path)

quick <- function(spectra, lab = NULL, ...) {
  loam_train(spectra, lab, method = "pls", components = 8, axis = "nm", signal = "absorbance",
             quiet = TRUE, ...)
}
values_of <- function(model, newdata = scans, ...) predict(model, newdata, quiet = TRUE, ...)$prediction

model <- quick(library_path, lab_path, property = "carbon_pct")
expected <- values_of(model)
