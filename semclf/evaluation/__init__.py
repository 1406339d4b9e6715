"""Folds, metrics, comparisons and reports."""
