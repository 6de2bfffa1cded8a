\name{loam_tables}
\alias{loam_tables}
\alias{print.loam_tables}
\alias{summary.loam_tables}
\alias{plot.loam_spectra}
\alias{plot.loam_model}
\alias{plot.loam_predictions}
\alias{plot.loam_validation}
\alias{plot.loam_exploration}
\title{Print and Plot Results}
\description{
  A result with several tables is a named list of data frames. \code{summary} and \code{as.data.frame} give
  the main one. \code{plot} draws spectra, a model's library, predictions with their intervals and verdicts,
  predicted against measured values, or principal components.
}
\usage{
\method{print}{loam_tables}(x, n = 12, ...)
\method{summary}{loam_tables}(object, ...)
\method{plot}{loam_spectra}(x, ...)
\method{plot}{loam_model}(x, ...)
\method{plot}{loam_predictions}(x, ...)
\method{plot}{loam_validation}(x, ...)
\method{plot}{loam_exploration}(x, ..., components = 1:2)
}
\arguments{
  \item{x, object}{What a function of this package gave.}
  \item{n}{The most rows to print of each table.}
  \item{components}{The two principal components to draw.}
  \item{\dots}{Passed on to \code{print} or \code{plot}.}
}
\value{\code{summary} gives a data frame, and the others \code{x}, invisibly.}
\examples{
peat <- loam_load("builtin:peat")
print(summary(peat), n = 3)
plot(peat)
}
