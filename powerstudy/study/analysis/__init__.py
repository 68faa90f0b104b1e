"""The analysis of one real dataset: preparing it, searching it, and describing what is found."""
