"""The database tables and the encoding of their contents. The only package with SQL."""
