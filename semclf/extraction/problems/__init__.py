"""Builds the mentions of problems, with their places, dates and amounts."""
