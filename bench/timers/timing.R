# The CPU seconds of a call, as sweep.c takes them, for the R package and for the peers alike.
long_call <- 1
round_seconds <- 0.05
rounds <- 5

cpu <- function() sum(proc.time()[1:2])

time_round <- function(call, seconds) {
  began <- cpu()
  calls <- 0
  while (calls == 0 || cpu() - began < seconds) {
    call()
    calls <- calls + 1
  }
  (cpu() - began) / calls
}

time_call <- function(call) {
  first <- time_round(call, 0)
  if (first >= long_call) first else stats::median(replicate(rounds, time_round(call, round_seconds)))
}
