"""The age and the sex of the patient whom a note is about."""
