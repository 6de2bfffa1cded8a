\name{loam_select}
\alias{loam_select}
\alias{loam_explore}
\title{Select Samples and Compare Sets}
\description{
  \code{loam_select} chooses the samples to send to the wet laboratory. \code{loam_explore} gives the
  principal components of one set of spectra, or of a named list of sets.
}
\usage{
loam_select(spectra, n, ..., lab = NULL, analysed = NULL)
loam_explore(spectra, lab = NULL, ...)
}
\arguments{
  \item{spectra}{Paths of files and folders; a matrix with band positions as column names; or a data frame with a
    matrix column \code{spc} or a column per band. See \code{\link{loamspec}}.}
  \item{n}{How many samples to choose.}
  \item{\dots}{Options by name, which \code{\link{loam_options}("select")} lists. \code{quiet = TRUE} hides the notes.}
  \item{lab}{A sheet with the column that the option \code{group} or \code{property} names.}
  \item{analysed}{A sheet with the ids of the samples that have been analysed already.}
}
\value{
  A data frame of the chosen samples; for \code{loam_explore}, the data frames \code{scores}, \code{variance},
  \code{loadings} and \code{means}.
}
\examples{
soils <- loam_read(loam_example("nirsoil/library.csv.gz"), axis = "nm", signal = "absorbance")
loam_select(soils, 5, method = "kennard-stone", steps = "snv", threads = 2)
plot(loam_explore(list(library = soils, new = loam_example("nirsoil/new.csv.gz")), threads = 2))
}
