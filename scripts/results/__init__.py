"""The documentation tables that reproduce.py regenerates."""
