"""The comparisons of Youngs et al. 2014, and their report."""
