"""The registry, and one file per detector. Files that start with `_` hold shared parts."""
