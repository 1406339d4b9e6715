"""Finds the problems in a note, and what the note says of each."""
