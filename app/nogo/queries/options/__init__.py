"""The options of queries, from which commands, routes and Python signatures are derived."""
