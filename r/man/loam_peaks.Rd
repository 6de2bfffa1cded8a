\name{loam_peaks}
\alias{loam_peaks}
\alias{loam_compare}
\alias{loam_draws}
\title{Peat Peaks and Bayesian Models}
\description{
  \code{loam_peaks} finds the peaks and troughs of mid-infrared spectra of peat. \code{loam_compare} compares
  Bayesian models by how well they predict left-out samples, and \code{loam_draws} gives their draws.
}
\usage{
loam_peaks(spectra, ...)
loam_compare(...)
loam_draws(model, newdata = NULL, ...)
}
\arguments{
  \item{spectra}{Paths of files and folders; a matrix with band positions as column names; or a data frame with a
    matrix column \code{spc} or a column per band. See \code{\link{loamspec}}.}
  \item{\dots}{Options by name (\code{\link{loam_options}}); for \code{loam_compare}, models or their paths.}
  \item{model}{A Bayesian model, or its path.}
  \item{newdata}{Spectra whose predicted values to draw, or \code{NULL} for the parameters.}
}
\value{
  The data frames \code{peaks} and \code{flags}; \code{comparison} and \code{pointwise}; or a data frame of
  draws with the columns \code{.chain}, \code{.iteration} and \code{.draw}, as the package posterior takes it.
}
\examples{
scans <- loam_read(loam_example("peat/library.csv.gz"))[1:2, ]
loam_peaks(scans)
summary(loam_compare(peat = "builtin:peat"))
head(loam_draws("builtin:peat", scans))
}
