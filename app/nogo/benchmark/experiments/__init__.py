"""The experiments, each of which returns sections of the report."""
