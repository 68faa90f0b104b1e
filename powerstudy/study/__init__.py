"""Configuration, grid, runner and store; analysis of one dataset; sample size."""
