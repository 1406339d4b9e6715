"""Shows why a note was read as it was."""
