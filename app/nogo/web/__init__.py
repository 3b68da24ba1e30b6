"""The web interface: pages, the JSON and TSV API, and bulk files."""
