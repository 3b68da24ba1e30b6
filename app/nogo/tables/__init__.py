"""The one reader of users' files and tables. It knows nothing of GO."""
