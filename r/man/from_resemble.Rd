\name{from_resemble}
\alias{from_resemble}
\title{From resemble and prospectr to loamspec}
\description{
  \code{mbl(Xr, Yr, Xu, ...)} becomes \code{predict(loam_train(Xr, Yr, method = "local", ...), Xu)}. Give
  untreated spectra and name the \code{steps}, so that the model treats new scans itself; for spectra that you
  have treated, use \code{steps = "none"}. \code{transform = "none"} and \code{bounds = "none"} model the
  property as resemble does.
}
\section{resemble}{
  \tabular{ll}{
    \code{neighbors_k(c(50, 80))} \tab \code{k = c(50, 80)}\cr
    \code{neighbors_diss(0.1, 50, 500)} \tab \code{threshold = 0.1, k_limits = c(50, 500)}\cr
    \code{diss_correlation(ws = 71, scale = TRUE)} \tab \code{distance = "moving-correlation:71"}\cr
    \code{diss_correlation(scale = TRUE)} \tab \code{distance = "correlation"}\cr
    \code{diss_pca(15)}, \code{diss_pca(ncomp_by_opc())} \tab \code{distance = "pca:15"}, \code{"pca"}\cr
    \code{diss_pls(15)}, \code{diss_pls(ncomp_by_opc())} \tab \code{distance = "pls:15"}, \code{"pls"}\cr
    \code{diss_euclidean()}, \code{diss_cosine()} \tab \code{distance = "euclidean"}, \code{"cosine"}\cr
    \code{fit_wapls(5, 30)}, \code{fit_pls(10)} \tab \code{components = 5:30}, \code{components = 10}\cr
    \code{method = "mpls"}; \code{"pls"} or \code{"simpls"} \tab \code{pls = "modified"}; \code{"standard"}\cr
    \code{scale = TRUE} in the fit \tab \code{scale = TRUE}\cr
    \code{group} \tab \code{group = "site"}, a column of \code{lab}\cr
    \code{spike} \tab \code{predict(spike = )}, a sheet of new samples' values\cr
    \code{validation_type = "NNv"} \tab \code{predict(validate_nearest = TRUE, tables = TRUE)}\cr
    \code{search_neighbors(...)} \tab \code{predict(list_neighbours = 10, tables = TRUE)}\cr
    \code{Yu} \tab \code{loam_validate(test = , test_lab = )}
  }
  resemble centres on the library and the new samples together, and loamspec on the library alone, so results
  differ a little. Euclidean distances are not divided by the root of the number of bands here, which matters
  for a \code{threshold}. Local Gaussian processes (\code{fit_gpr}) and \code{diss_usage} have no counterpart.
}
\section{prospectr}{
  \tabular{ll}{
    \code{savitzkyGolay(m = 1, p = 2, w = 11)} \tab \code{"savgol:1:2:11"}\cr
    \code{gapDer(m = 1, w = 5, s = 3)} \tab \code{"gap-segment:1:5:3"}\cr
    \code{movav(w = 11)} \tab \code{"moving-average:11"}\cr
    \code{standardNormalVariate}, \code{msc} \tab \code{"snv"}, \code{"msc"}\cr
    \code{detrend} \tab \code{"snv,detrend"}\cr
    \code{continuumRemoval} \tab \code{"continuum"}\cr
    \code{spliceCorrection(splice = c(1000, 1830))} \tab \code{"splice:1000:1830"}\cr
    \code{resample(new.wav = seq(400, 2500, 5))} \tab \code{"resample:400:2500:5"}\cr
    \code{kenStone}, \code{naes}, \code{duplex} \tab \code{loam_select(method = )}
  }
}
\examples{
Xr <- as.matrix(loam_read(loam_example("nirsoil/library.csv.gz")))
Xu <- as.matrix(loam_read(loam_example("nirsoil/new.csv.gz")))
Yr <- read.csv(loam_example("nirsoil/lab.csv"))$carbon_pct
model <- loam_train(Xr, Yr, axis = "nm", signal = "absorbance", method = "local",
                    steps = "resample:1100:2496:8,savgol:1:2:7", distance = "moving-correlation:41",
                    k = 80, components = 4:15, pls = "modified", threads = 2)
head(predict(model, Xu, threads = 2))
}
