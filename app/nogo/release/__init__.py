"""A release's typed contents, the catalog of releases, and the one cache."""
