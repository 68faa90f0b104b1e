"""From a `Model` and a design to a `Dataset` and its `Truth`."""
