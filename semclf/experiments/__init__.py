"""Labelled notes, the systems that are trained and scored on them, comparisons and samples."""
