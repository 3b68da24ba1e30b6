"""The routes of the JSON API and of the bulk files, and the data of their reference page."""
