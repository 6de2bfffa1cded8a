\name{predict.loam_model}
\alias{predict.loam_model}
\title{Predict New Samples}
\description{Predicts every property of a model. The scans are put on the model's bands first.}
\usage{
\method{predict}{loam_model}(object, newdata, ..., spike = NULL, tables = FALSE)
}
\arguments{
  \item{object}{A model.}
  \item{newdata}{Paths of files and folders; a matrix with band positions as column names; or a data frame with a
    matrix column \code{spc} or a column per band. See \code{\link{loamspec}}.}
  \item{\dots}{Options by name, which \code{\link{loam_options}("predict")} lists. \code{quiet = TRUE} hides the notes.}
  \item{spike}{Measured values of some of the new samples, by id, which then help to predict the others.}
  \item{tables}{Whether to give every table, such as \code{neighbours} for \code{list_neighbours = 10}.}
}
\value{
  A data frame with a row per sample and property, and the columns of the command line: \code{sample_id},
  \code{property}, \code{prediction} and more. With \code{tables = TRUE}, a list of data frames.
}
\examples{
peat <- loam_load("builtin:peat")
predicted <- predict(peat, loam_example("peat/library.csv.gz"), threads = 2)
head(predicted)
plot(predicted)
}
