"""Reads the use of tobacco, alcohol and drugs."""
