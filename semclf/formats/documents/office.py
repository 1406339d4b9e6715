"""Word and PDF as text, through the libraries of the `documents` extra."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from semclf.errors import RecordError, SemclfError
from semclf.formats import limits
from semclf.formats.documents.typed import BULLET, as_typed
from semclf.formats.sources import archive

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MAIN_PART = "*[@Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument']"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("del", "moveFrom", "pPr", "Fallback")
"""Tracked deletions, a paragraph's settings, and the second copy of a text box."""


def is_pdf(data: bytes) -> bool:
    """Viewers allow other bytes before its first line."""
    return re.match(rb"\s*%PDF-|.{0,1024}?%PDF-\d\.\d[\r\n]", data, re.DOTALL) is not None


def is_word(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"word/document" in data


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise RecordError(
            'Word and PDF need the `documents` extra. In a clone of semclf: pip install ".[documents]"'
        ) from None


def pdf_text(data: bytes) -> str:
    pdfium, pages, size = _library("pypdfium2"), [], 0
    try:
        with pdfium.PdfDocument(data) as document:
            for number, page in enumerate(document, 1):
                pages.append(text := page.get_textpage().get_text_range().strip())
                if (size := size + len(text)) > limits.NOTE:
                    raise RecordError(limits.TOO_LONG)
                if _is_stamp(text) and _is_scan(page, pdfium.raw.FPDF_PAGEOBJ_IMAGE):
                    raise RecordError(f"page {number} of its PDF is a scan with no text. Run OCR on it first")
                page.close()
    except pdfium.PdfiumError:
        raise RecordError("its PDF is damaged, or is protected by a password") from None
    if not size:
        raise RecordError("its PDF has no text, and may be a scan. Run OCR on it first")
    return as_typed("\n".join(pages))


def _is_stamp(text: str) -> bool:
    """Whether it is no more than a fax machine or a scanner types on a page: short, and no sentence."""
    return len(text) < 120 and not re.search(r"[a-z]\.(\s|$)", text)


def _is_scan(page: Any, image: int) -> bool:
    """Whether a picture fills most of it."""
    width, height = page.get_size()
    boxes = (picture.get_bounds() for picture in page.get_objects([image]))
    return any((right - left) * (top - bottom) > width * height / 2 for left, bottom, right, top in boxes)


def word_text(data: bytes) -> str:
    """Only the main part is parsed, since a file's styles can be far larger than its text.

    The library's own `text` leaves out tracked insertions and form fields, so its tree is walked.
    """
    parse = _library("docx.oxml").parse_xml
    try:
        with archive(io.BytesIO(data)) as package:
            (main,) = parse(package.read("_rels/.rels")).iterfind(_MAIN_PART)
            (body,) = parse(package.read(main.attrib["Target"].lstrip("./"))).iterfind(f"{_WORD}body")
    except SemclfError as error:
        raise RecordError(str(error).rstrip(".")) from None
    except (LookupError, ValueError, SyntaxError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise RecordError("its Word document is damaged") from None
    return as_typed("".join(_word_parts(body)))


def _word_parts(parent: Any) -> Iterator[str]:
    for element in parent.iterchildren("*"):
        name = element.tag.rpartition("}")[2]
        if name == "t":
            yield element.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "tc":
            yield "".join(_word_parts(element)).strip() + "\t"
        elif name not in _UNSEEN and not (name == "r" and _is_struck(element)):
            yield BULLET if name == "p" and _is_list_item(element) else ""
            yield from _word_parts(element)
            yield "\n" if name in ("p", "tr") else ""


def _is_struck(run: Any) -> bool:
    settings = (run.find(f"{_WORD}rPr/{_WORD}{name}") for name in ("vanish", "strike", "dstrike"))
    return any(each is not None and each.val for each in settings)


def _is_list_item(paragraph: Any) -> bool:
    numbered = paragraph.find(f"{_WORD}pPr/{_WORD}numPr") is not None
    return numbered or (paragraph.style or "").startswith(("ListBullet", "ListNumber"))
