"""The server: a JSON API, the rule workbench and the triage board. It needs the `web` extra."""
