\name{loam_train}
\alias{loam_train}
\alias{loam_extend}
\alias{loam_save}
\alias{loam_load}
\alias{print.loam_model}
\alias{summary.loam_model}
\title{Train, Save and Load a Model}
\description{
  A model holds a library of spectra with all that was learned from it. Its file is the same for R, Python and
  the command line. Models also survive \code{\link{saveRDS}}, and work in forked and in socket clusters.
  \code{loam_extend} trains a new model with the old recipe and further samples; its element \code{extension}
  has the errors before and after.
}
\usage{
loam_train(spectra, lab = NULL, ...)
loam_extend(model, spectra, lab = NULL, ...)
loam_save(model, path)
loam_load(path)
\method{print}{loam_model}(x, ...)
\method{summary}{loam_model}(object, ...)
}
\arguments{
  \item{spectra}{Paths of files and folders; a matrix with band positions as column names; or a data frame with a
    matrix column \code{spc} or a column per band. See \code{\link{loamspec}}.}
  \item{lab}{Laboratory values: paths or data frames, which are joined by id, or numbers with a row per scan.
    \code{NULL} if \code{spectra} holds them too.}
  \item{\dots}{Options by name, which \code{\link{loam_options}("train")} lists. \code{quiet = TRUE} hides the notes.}
  \item{model, x, object}{A model.}
  \item{path}{A model file. \code{loam_load} also takes \code{"builtin:peat"}.}
}
\value{A model of class \code{loam_model}. Its summary is a list of data frames (\code{\link{loam_tables}}).}
\seealso{\code{\link{predict.loam_model}}, \code{\link{loam_validate}}}
\examples{
soils <- loam_read(loam_example("nirsoil/library.csv.gz"), axis = "nm", signal = "absorbance")
lab <- read.csv(loam_example("nirsoil/lab.csv"))
model <- loam_train(soils, lab, property = "carbon_pct", method = "local", k = 100, threads = 2)
model
summary(model)

path <- tempfile(fileext = ".loam")
loam_save(model, path)
again <- loam_load(path)
unlink(path)
}
