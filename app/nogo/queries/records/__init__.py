"""The queries that search for and describe organisms, terms and genes."""
