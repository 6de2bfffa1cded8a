# As sweep.c, through the R package. Run it from bench/.
library(loamspec)
source("timers/timing.R")
given <- commandArgs(TRUE)
calm <- list(threads = 1, quiet = TRUE)
known <- loam_read(given[1], threads = 1, quiet = TRUE)
new <- loam_read(given[2], threads = 1, quiet = TRUE)
lab <- utils::read.csv(given[3])

prepared <- function(job, words) {
  is_option <- grepl("=", words, fixed = TRUE)
  files <- words[!is_option]
  options <- c(calm, split(sub("[^=]*=", "", words[is_option]), sub("=.*", "", words[is_option])))
  if ("property" %in% names(options)) options$lab <- lab
  with_options <- function(f, ...) do.call(f, c(list(...), options))
  switch(job,
    read = function() with_options(loam_read, files),
    describe = function() with_options(loam_info, files),
    compare = function() do.call(loam_compare, as.list(files)),
    train = function() predict(with_options(loam_train, known), new, threads = 1, quiet = TRUE),
    predict = function() with_options(predict, loam_load(files), new),
    draws = function() with_options(loam_draws, loam_load(files), new),
    function() with_options(paste0("loam_", chartr("-", "_", job)), known)
  )
}

for (words in strsplit(readLines("stdin"), "\t")) cat(time_call(prepared(words[1], words[-1])), "\n")
