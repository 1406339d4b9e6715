"""Cuts a note into sections and sentences."""
