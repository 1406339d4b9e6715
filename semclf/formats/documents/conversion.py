"""Tells what kind of document a body is, by its content, and has it converted."""

import re

from semclf.errors import RecordError
from semclf.files import decoded
from semclf.formats.documents import ccda, html, office, rtf
from semclf.notes import Note, Rejected

_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_SAMPLE = 2000


class NotTextError(RecordError):
    """The bytes are neither text nor a kind of document that we convert."""


def plain_text(body: str, is_html: bool = False) -> str:
    """The text of a body that may be HTML, RTF or C-CDA. Plain text comes back untouched.

    Parameters
    ----------
    body : str
        A note as it was stored.
    is_html : bool, default False
        Whether its source says that it is HTML, so that it needs no tag to show it.

    Raises
    ------
    RecordError
        If the document is damaged or past a limit.

    Examples
    --------
    >>> from semclf.formats.documents import plain_text
    >>> plain_text("<p>Denies&nbsp;<b>smoking</b>.</p>")
    'Denies smoking.'
    """
    if "{" in body and rtf.is_rtf(body):
        return rtf.to_text(body)
    if ccda.is_ccda(body):
        return ccda.ClinicalDocument(body).text(document_text)
    return html.to_text(body) if is_html or html.is_html(body) else body


def is_document(head: str) -> bool:
    """Whether a file that opens in this way is one document, and so no table or feed."""
    return head.lstrip().startswith(("%PDF-", "{\\rtf")) or ccda.is_ccda(head) or html.is_page(head)


def document_text(data: bytes, charset: str | None = None, is_html: bool = False) -> str:
    """As `plain_text`, for bytes, which may also be Word or PDF. `charset` is the one their source names."""
    if office.is_pdf(data):
        return office.pdf_text(data)
    if office.is_word(data):
        return office.word_text(data)
    try:
        body = data.decode(charset).removeprefix("\ufeff") if charset else decoded(data)
    except (LookupError, UnicodeError):
        raise RecordError("its document is not text in the charset that it names") from None
    stray = len(_CONTROL.findall(body, 0, _SAMPLE)) > 4 + min(len(body), _SAMPLE) / 100
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or (stray and not rtf.is_rtf(body)):
        raise NotTextError("it is not plain text, HTML, RTF, C-CDA, Word (.docx) or PDF")
    return plain_text(body, is_html)


def document_note(data: bytes, id: str, is_html: bool = False) -> Note | Rejected:
    """A file that is one document. C-CDA also says whose it is, and of when."""
    is_binary = office.is_pdf(data) or office.is_word(data)  # decoding those would be slow
    try:
        if not is_binary and ccda.is_ccda(decoded(data[: ccda.PROLOG])):
            return ccda.ClinicalDocument(decoded(data)).note(id, document_text)
        return Note(id, document_text(data, is_html=is_html))
    except NotTextError:
        raise
    except RecordError as error:
        return Rejected(id, str(error))
