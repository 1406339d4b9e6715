"""What helps the author of a rule file: a starter, queries, surveys of a corpus and suggested terms."""
