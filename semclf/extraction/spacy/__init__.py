"""Extraction as spaCy components."""
