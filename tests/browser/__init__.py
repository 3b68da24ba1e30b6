"""A package, so that the browsers can be closed as soon as its tests end."""
