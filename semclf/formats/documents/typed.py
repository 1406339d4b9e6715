"""Gives converted text the form that a person would have typed."""

import re

BULLET = "* "

_BULLETS = re.compile("^( *)[·•\uf0b7\uf0a7][ \t]+", re.MULTILINE)
"""The last two are those of Word's symbol fonts."""
_TYPED = str.maketrans("\xa0\u2011\r", " -\n", "\0\xad\u200b\ufeff\ufffe")


def as_typed(text: str) -> str:
    """With ordinary spaces, hyphens and bullets, and at most one blank line in a row."""
    lines = _BULLETS.sub(rf"\1{BULLET}", text.replace("\r\n", "\n").translate(_TYPED)).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
