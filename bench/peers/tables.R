# Prints the least of three CPU times, in seconds, for data.table to read a table and to write it again.
arguments <- commandArgs(TRUE)
seconds <- replicate(3, {
  unlink(arguments[2])
  read <- system.time(table <- data.table::fread(arguments[1], header = TRUE, nThread = 1))
  written <- system.time(data.table::fwrite(table, arguments[2], nThread = 1))
  c(sum(read[1:2]), sum(written[1:2]))
})
cat(apply(seconds, 1, min))
