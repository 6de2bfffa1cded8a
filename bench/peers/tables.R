# Prints the quickest of three times, in seconds, for data.table to read a table and to write it again.
arguments <- commandArgs(TRUE)
threads <- as.integer(arguments[3])
seconds <- replicate(3, {
  unlink(arguments[2])
  read <- system.time(table <- data.table::fread(arguments[1], header = TRUE, nThread = threads))
  written <- system.time(data.table::fwrite(table, arguments[2], nThread = threads))
  c(read[["elapsed"]], written[["elapsed"]])
})
cat(apply(seconds, 1, min))
