# Rebuilds the files of this folder from the CRAN package prospectr. Run it here.
data(NIRsoil, package = "prospectr", envir = environment())
ids <- sprintf("soil%03d", seq_len(nrow(NIRsoil)))
spectra <- data.frame(sample_id = ids, round(unclass(NIRsoil$spc), 5), check.names = FALSE)
lab <- data.frame(
  sample_id = ids, carbon_pct = NIRsoil$Ciso, nitrogen_g_kg = NIRsoil$Nt, cec_meq_100g = NIRsoil$CEC
)
write_part <- function(table, rows, file) {
  write.csv(table[rows, ], file, row.names = FALSE, quote = FALSE, na = "")
}
known <- NIRsoil$train == 1
write_part(spectra, known, gzfile("library.csv.gz", compression = 9))
write_part(spectra, !known, gzfile("new.csv.gz", compression = 9))
write_part(lab, known, "lab.csv")
write_part(lab, !known, "new_lab.csv")
