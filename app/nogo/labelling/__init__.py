"""Labels, targets and verdicts for many genes and terms at once."""
