"""The training data behind fit_ensemble.py."""
