"""The templates, and the helpers that prepare their data."""
