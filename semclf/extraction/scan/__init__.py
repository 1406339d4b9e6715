"""Finds the known phrases of a note, and gives each its word class."""
