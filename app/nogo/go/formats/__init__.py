"""One reader for each format. It yields frames with some of `rows.COLUMN_DEFAULTS`."""
