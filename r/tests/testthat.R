library(testthat)
library(loamspec)

test_check("loamspec")
