"""Resolve the names that users give to genes and terms."""
