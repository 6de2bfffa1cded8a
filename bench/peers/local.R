# The local-learning peers, from the same CSV files as loamspec. Run it from bench/.
# Usage: local.R METHOD LIBRARY LAB NEW PROPERTY STEPS K COMPONENTS
# Prints the seconds, start-up aside, that reading with pretreatment and then the work took.
source("peers/recipes.R")
given <- as.list(commandArgs(TRUE))
names(given) <- c("method", "library", "lab", "new", "property", "steps", "k", "components")
numbers <- function(text) as.numeric(strsplit(text, ":")[[1]])
k <- numbers(given$k)
k <- if (length(k) == 3) seq(k[1], k[2], k[3]) else k
components <- numbers(given$components)
if (given$method == "lwpls") invisible(loadNamespace("lwpls"))

reading <- system.time({
  sets <- treat(given$steps, lapply(c(given$library, given$new), read_spectra))
  lab <- fread(given$lab)
  values <- lab[[given$property]][match(rownames(sets[[1]]), lab$sample_id)]
})
working <- system.time(if (given$method == "lwpls") {
  # One fit per size and sample, as many as our validation makes; it has no weighted average.
  for (size in k) {
    predict(lwpls::lwpls_fit(sets[[1]], values, num_comp = components[2], neighbors = size), sets[[2]])
  }
} else {
  published_mbl(sets[[1]], values, sets[[2]], k, components, given$method)
})
cat(reading[["elapsed"]], working[["elapsed"]])
