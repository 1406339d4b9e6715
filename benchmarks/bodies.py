"""A note's text as hospitals store it: the body of a table's cell, or the bytes of a file."""

import io
import re
import textwrap
import zipfile
from functools import cache
from html import escape

import docx


def paragraphs(text, opening, closing):
    return "".join(f"{opening}{escape(line)}{closing}" for line in re.findall(r"[^\0-\x1f]+", text))


def html(text):
    return f"<html><body>{paragraphs(text, '<p><span style=color:black>', '</span></p>')}</body></html>"


def rtf(text):
    body = re.sub(r"[\\{}]", r"\\\g<0>", text).replace("\n", r"\par ")
    return rf"{{\rtf1\ansi{{\fonttbl{{\f0 Arial;}}}}\f0 {body}\par}}"


def cda(text):
    section = f"<section><text>{paragraphs(text, '<paragraph>', '</paragraph>')}</text></section>"
    body = f"<component><structuredBody><component>{section}</component></structuredBody></component>"
    return f'<ClinicalDocument xmlns="urn:hl7-org:v3">{body}</ClinicalDocument>'


@cache
def empty_word_file():
    docx.Document().save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def word(text):
    body = paragraphs(text, "<w:p><w:r><w:t>", "</w:t></w:r></w:p>").encode()
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in empty_word_file().items():
            archive.writestr(name, part.replace(b"<w:body>", b"<w:body>" + body))
    return file.getvalue()


def pdf(text):
    """One page, as tall as it needs to be."""
    lines = [re.sub(r"[\\()]", r"\\\g<0>", line) for line in textwrap.wrap(text, 90)]
    height = 12 * len(lines) + 100
    stream = f"BT /F 10 Tf 12 TL 50 {height - 50} Td " + " ".join(f"({line})'" for line in lines) + " ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 {height}]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("latin-1", "replace")
