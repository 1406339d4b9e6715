"""Vital signs, laboratory results and scores, each converted to the one unit of its name."""
