"""FHIR R4: the notes in its resources, and mentions as resources. `formats.json` opens the files."""
