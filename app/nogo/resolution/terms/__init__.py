"""Resolve terms by their ids, and search them by their names."""
