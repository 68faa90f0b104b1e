"""The people needed for a target power, or the smallest effect that they can detect."""
