"""Speed and memory, as ratios to peers measured in the same run. See `python -m benchmarks -h`."""
