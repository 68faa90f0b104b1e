# A method in R: the pair of SNPs whose joint genotypes explain the most deviance.
# Usage: Rscript pair_deviance.R DATA OUT SEED

args <- commandArgs(trailingOnly = TRUE)
set.seed(as.integer(args[3]))
data <- read.delim(args[1], check.names = FALSE)
stopifnot("this method needs cases and controls" = all(data$Class %in% 0:1))
pairs <- combn(setdiff(names(data), "Class"), 2)

deviance_less_df <- function(pair) {
  counts <- table(paste(data[[pair[1]]], data[[pair[2]]]), data$Class)
  expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
  2 * sum(counts * log(counts / expected), na.rm = TRUE) - (nrow(counts) - 1)
}

score <- apply(pairs, 2, deviance_less_df)
ranking <- data.frame(
  snp1 = pairs[1, ], snp2 = pairs[2, ], score, selected = seq_along(score) == which.max(score)
)
write.csv(ranking, args[2], row.names = FALSE)
