"""Data and model files, ours and those of other programs."""
