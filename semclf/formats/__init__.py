"""Readers and writers."""

READERS: dict[str, str] = {}
WRITERS: dict[str, str] = {}
