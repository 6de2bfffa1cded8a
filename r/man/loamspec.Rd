\name{loamspec}
\alias{loamspec}
\alias{loamspec-package}
\alias{loam_options}
\alias{loam_example}
\title{Soil Properties from Infrared Spectra}
\description{
  Start with \code{\link{loam_train}}. \code{\link{from_resemble}} translates the arguments of resemble and
  prospectr. \code{loam_options} lists the options of a function, and \code{loam_example} finds the example files.
}
\usage{
loam_options(job)
loam_example(path = ".")
}
\arguments{
  \item{job}{A function's name without \code{loam_}, such as \code{"train"} or \code{"tune_steps"}, or
    \code{"predict"}.}
  \item{path}{A file in the folder \code{nirsoil} or \code{peat}.}
}
\section{Spectra}{
  Every function takes spectra as paths, as a matrix with a row per scan, or as a data frame. Bands are named by
  position: \code{4000}, \code{X4000} and \code{scan_mir.4000_abs} all work. Ids come from a column such as
  \code{sample_id}, from the column that \code{id_column} names, or from the row names. Scans with the same id are
  replicates, and are averaged. Where the spectra leave it in doubt, add \code{axis = "nm"} or \code{"cm-1"}, and
  \code{signal = "absorbance"} or \code{"reflectance"}.
}
\section{Options}{
  Options are those of the command line, with underscores for dashes: \code{--id-column} in a message is
  \code{id_column} here. Vectors are written as usual: \code{k = seq(50, 150, 25)}, \code{components = 5:30},
  \code{bounds = c(0, Inf)}, \code{where = c(depth = "top")}. \code{threads} limits the cores.
}
\section{Conditions}{
  Notes about what was dropped, converted or chosen are messages. Files or scans that could not be read give a
  warning of class \code{loam_skipped}. Errors have the class \code{loam_error}, and one of
  \code{loam_usage_error}, \code{loam_input_error}, \code{loam_output_error} and \code{loam_memory_error}.
}
\value{\code{loam_options} gives a data frame, and \code{loam_example} a path.}
\examples{
loam_options("predict")[c("option", "value")]
list.files(loam_example(), recursive = TRUE)
}
