\name{loam_read}
\alias{loam_read}
\alias{loam_info}
\alias{loam_spectra}
\title{Read Spectra}
\description{
  \code{loam_read} reads tables, instrument files and folders onto one axis. \code{loam_info} says what they
  hold. \code{loam_spectra} marks a matrix with the unit of its axis and with its signal.
}
\usage{
loam_read(paths, ...)
loam_info(paths, ...)
loam_spectra(x, positions = NULL, ids = NULL, axis = NA, signal = NA)
}
\arguments{
  \item{paths}{Files and folders. \code{loam_read} also takes spectra in memory, to convert or average them.}
  \item{\dots}{Options by name, which \code{\link{loam_options}("read")} lists. \code{quiet = TRUE} hides the notes.}
  \item{x}{A numeric matrix with a row per scan.}
  \item{positions, ids}{Of the bands and the scans, if the matrix does not have them as its names.}
  \item{axis}{\code{"cm-1"} or \code{"nm"}.}
  \item{signal}{\code{"absorbance"}, \code{"reflectance"}, \code{"transmittance"}, or one of the last two
    with \code{-percent}.}
}
\value{
  A matrix of class \code{loam_spectra}, with ids as row names, positions as column names, and the attributes
  \code{axis} and \code{signal}. Subsets keep them, but arithmetic and assignment give a plain matrix.
  \code{as.data.frame} gives the columns \code{sample_id} and \code{spc}.
  \code{loam_info} gives a list of data frames.
}
\examples{
loam_info(loam_example("peat/library.csv.gz"))
scans <- loam_read(loam_example("peat/library.csv.gz"), grid = c(4000, 700, 4))
scans
plot(scans[1:5, ])
}
