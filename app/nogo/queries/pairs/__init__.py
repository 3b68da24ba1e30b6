"""The queries on many pairs of a gene and a term, which may span several organisms."""
