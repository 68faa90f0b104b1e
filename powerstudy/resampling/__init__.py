"""Folds, permutations and imputation."""
