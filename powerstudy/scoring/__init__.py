"""Success rules, intervals and comparisons."""
