"""From a specification to a `Model`, and its exact properties."""
