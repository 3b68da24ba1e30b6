"""The queries that select genes from the rankings."""
