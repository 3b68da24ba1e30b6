"""The negative-selection methods that the benchmark compares NoGO's with."""
