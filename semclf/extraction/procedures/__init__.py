"""Reads procedures, with their state, place, side and date."""
