\name{loam_validate}
\alias{loam_validate}
\alias{loam_tune_steps}
\alias{loam_tune_window}
\title{Validate and Tune}
\description{
  \code{loam_validate} measures errors on held-out folds, groups or regions, or on a test set; it takes the
  options of \code{\link{loam_train}} too. \code{loam_tune_steps} ranks chains of steps, and
  \code{loam_tune_window} rates windows of the moving correlation.
}
\usage{
loam_validate(spectra, lab = NULL, ..., folds = NULL, test = NULL, test_lab = NULL)
loam_tune_steps(spectra, lab = NULL, ..., new = NULL)
loam_tune_window(spectra, lab = NULL, ...)
}
\arguments{
  \item{spectra}{Paths of files and folders; a matrix with band positions as column names; or a data frame with a
    matrix column \code{spc} or a column per band. See \code{\link{loamspec}}.}
  \item{lab}{Laboratory values: paths or data frames, which are joined by id, or numbers with a row per scan.
    \code{NULL} if \code{spectra} holds them too.}
  \item{\dots}{Options by name, which \code{\link{loam_options}("validate")} lists. \code{quiet = TRUE} hides the notes.}
  \item{folds}{A number, \code{"each"}, a column of \code{lab}, or a sheet of folds by id.}
  \item{test, test_lab}{Spectra to predict from the whole library, and their values if not in \code{lab}.}
  \item{new}{Scans to be predicted later. Chains are then ranked by how well they rebuild these.}
}
\value{
  \code{loam_validate} gives the data frames \code{figures}, \code{by_group} or \code{strategies}, and
  \code{predictions} (\code{\link{loam_tables}}). The others give a data frame.
}
\examples{
soils <- loam_read(loam_example("nirsoil/library.csv.gz"), axis = "nm", signal = "absorbance")
lab <- read.csv(loam_example("nirsoil/lab.csv"))
checked <- loam_validate(soils, lab, property = "carbon_pct", method = "pls", folds = 5, threads = 2)
summary(checked)
plot(checked)
loam_tune_steps(soils, lab, property = "carbon_pct", candidate = c("snv", "savgol:1:2:11"), threads = 2)
loam_tune_window(soils, lab, property = "carbon_pct", windows = c(21, 41), threads = 2)
}
