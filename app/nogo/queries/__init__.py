"""One file for each query, with its options, its cost estimate and its typed result."""
