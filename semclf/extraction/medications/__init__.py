"""Reads medications, with their state and how they are taken."""
