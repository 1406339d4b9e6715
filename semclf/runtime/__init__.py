"""Runs a job over a corpus: batches, workers, the journal, outputs and grouping by patient."""
