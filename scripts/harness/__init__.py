"""Shared by the tests and the scripts: local servers, synthetic data and measurement."""
