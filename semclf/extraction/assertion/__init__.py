"""Decides what a note says of each mention: whether it is so, when, and whose it is."""
