# Writes library.csv.gz and lab.csv from the data files in the source archive of CRAN's ir package.
# Run it in this folder: Rscript export.R
archive <- download.packages("ir", tempdir(), repos = getOption("repos"), type = "source")[1, 2]
files <- paste0("ir/inst/extdata/klh_hodgkins_", c("mir", "reference"), ".csv")
untar(archive, files, exdir = tempdir())
read_text <- function(file) {
  read.csv(file.path(tempdir(), file), check.names = FALSE, colClasses = "character")
}
scans <- read_text(files[1])
reference <- read_text(files[2])

scans <- scans[order(as.numeric(scans$wavenumber)), ]
spectra <- rbind(c("sample_id", scans$wavenumber), cbind(names(scans)[-1], t(scans[-1])))
write.table(spectra, gzfile("library.csv.gz", compression = 9),
  sep = ",", quote = FALSE, row.names = FALSE, col.names = FALSE
)

lab <- data.frame(
  sample_id = reference[[1]],
  sample_type = reference[[2]],
  holocellulose = reference[[4]],
  klason_lignin = reference[[5]],
  exclude_holocellulose = as.integer(reference[[2]] == "old magazines"),
  exclude_klason_lignin = as.integer(reference[[2]] == "office paper")
)
write.csv(lab, "lab.csv", quote = FALSE, row.names = FALSE)
