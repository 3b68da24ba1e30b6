"""Resolve gene names: the indexes, the matching of a cell, and whole lists."""
