"""The one way from a document to a note's text: HTML, RTF, C-CDA, Word and PDF."""

from semclf.formats.documents.conversion import document_note, document_text, is_document, plain_text

__all__ = ["document_note", "document_text", "is_document", "plain_text"]
