"""One reader for each type of table in which users name genes or terms."""
