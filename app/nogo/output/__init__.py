"""Answers as text, bulk files and matrices."""
