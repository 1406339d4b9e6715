"""What stands behind the workbench: rule files on disk, and what their drafts do to a corpus."""
