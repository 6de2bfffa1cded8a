\name{loam_preprocess}
\alias{loam_preprocess}
\alias{loam_check}
\title{Check and Pretreat Spectra}
\description{
  \code{loam_check} finds faulty scans, and replicates that disagree. \code{loam_preprocess} averages
  replicates and applies steps. A model applies its own steps, so give \code{predict} untreated scans.
}
\usage{
loam_preprocess(spectra, steps, ..., fit_on = NULL)
loam_check(spectra, ...)
}
\arguments{
  \item{spectra}{Paths of files and folders; a matrix with band positions as column names; or a data frame with a
    matrix column \code{spc} or a column per band. See \code{\link{loamspec}}.}
  \item{steps}{Steps in order, such as \code{c("savgol:1:2:11", "snv")}; see \code{\link{from_resemble}}.}
  \item{\dots}{Options by name, which \code{\link{loam_options}("check")} lists. \code{quiet = TRUE} hides the notes.}
  \item{fit_on}{The spectra that steps such as \code{msc} learn from, if not \code{spectra}.}
}
\value{\code{\link{loam_spectra}}; for \code{loam_check}, the data frames \code{rescan} and \code{scans}.}
\examples{
scans <- loam_read(loam_example("nirsoil/new.csv.gz"), axis = "nm", signal = "absorbance")
loam_check(scans, threads = 2)$rescan
plot(loam_preprocess(scans[1:20, ], c("savgol:1:2:11", "snv")))
}
