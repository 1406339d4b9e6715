"""HTML as text. The page is reduced to the elements that shape its lines, which inscriptis lays out."""

import re
from collections.abc import Mapping
from functools import cache
from html import unescape
from typing import Any

from semclf.formats import limits
from semclf.formats.documents.typed import BULLET, as_typed
from semclf.markup import legal

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LINES = (
    *("div", "table", "tr", "caption", "dl", "dt", "dd", "hr", "blockquote", "center", "address", "form"),
    *("section", "article", "header", "footer", "main", "nav", "aside", "figure", "figcaption"),
    *("fieldset", "legend", "details", "summary", "html", "body"),
)
_SHAPING = ("p", "br", "pre", "ul", "ol", "li", *_HEADINGS)
_UNSEEN = ("title", "script", "style", "template", "xml", "del", "s", "strike")
_INLINE = ("span", "font", "a", "b", "i", "u", "em", "strong", "sub", "sup", "small", "label", "mark", "ins")
_OTHERS = ("head", "meta", "link", "thead", "tbody", "tfoot", "td", "th", "img", "input", "o:p")
_FIELDS = ("select", "option", "textarea", "button")

_ATTRIBUTES = r"(?:\s+[\w:-]++\s*=[^<>]*+)?\s*/?>"
_KNOWN = "|".join((*_LINES, *_SHAPING, *_UNSEEN, *_INLINE, *_OTHERS))
_PAGE = re.compile(
    rf"[\s\ufeff]*+(?>(?:<\?xml[^<>]*>\s*|<!--.*?-->\s*)*)"
    rf"<(?:!doctype\s+html|(?:{'|'.join((*_LINES, *_SHAPING))}|head|meta|style){_ATTRIBUTES})",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(rf"<(/?)({_KNOWN}){_ATTRIBUTES}", re.IGNORECASE)
_BREAKING = rf"</?(?:{'|'.join((*_LINES, *_SHAPING))}|td|th|thead|tbody){_ATTRIBUTES}"
_TYPED_PART = re.compile(
    rf"(?P<tag>\s{{0,40}}+{_BREAKING}\s*|{_TAG.pattern}|<!--)|(?P<less><)|\r\n?|\n", re.IGNORECASE
)
_SIGN = re.compile(
    rf"<(?=[a-z])(?!(?:{_KNOWN}|{'|'.join(_FIELDS)})[\s/>]|[\w:-]++(?:\s*/?>|\s+[\w:-]++\s*=))", re.IGNORECASE
)
"""A `<` that opens no tag, as in "<normal", after which a parser would drop the words."""
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_VERBATIM = re.compile(r"white-space\s*:\s*(pre|break-spaces)", re.IGNORECASE)
_NO_MARGIN = re.compile(r"margin(-bottom)?\s*:\s*0(?![.\d])|MsoNormal", re.IGNORECASE)
_BLOCK = 1 << 16
# Unicode reserves these for a program's own use. They outlast the collapsing of white space.
_CELL, _SPACE = "\ufdd0", "\ufdd1"


def is_page(body: str) -> bool:
    return _PAGE.match(body) is not None


def is_html(body: str) -> bool:
    """Whether it opens as a page does, or holds `<br>`, `&nbsp;` or an element with both its tags."""
    if "<" not in body:
        return "&nbsp;" in body or _is_escaped(body)
    if is_page(body) or "&nbsp;" in body:
        return True
    opened = set()
    for tag in _TAG.finditer(body):
        name = tag[2].lower()
        if name == "br" or (tag[1] and name in opened):
            return True
        if not tag[1]:
            opened.add(name)
    return False


def _is_escaped(body: str) -> bool:
    """Whether it is a page that has passed through XML, and so opens with `&lt;p&gt;` or the like."""
    return body.startswith("&lt;") and "<" not in body and is_page(unescape(body[:1000]))


def to_text(markup: str) -> str:
    from inscriptis import Inscriptis
    from lxml import etree

    limits.check_markup(len(markup))
    markup = unescape(markup) if _is_escaped(markup) else markup
    if not is_page(markup) and not (_TAG.match(bare := markup.strip()) and bare.endswith(">")):
        markup = _TYPED_PART.sub(_as_markup, markup)
    data = f"<body>{legal(_SIGN.sub('&lt;', markup))}".encode()
    parser = etree.HTMLParser(target=_Outline(etree.TreeBuilder()), encoding="utf-8", huge_tree=True)
    for start in range(0, len(data), _BLOCK):  # so that a page past the limit of nesting is not read on
        parser.feed(data[start : start + _BLOCK])
    cells = Inscriptis(parser.close(), _layout()).get_text().split(_CELL)
    return as_typed("\t".join(cell.strip() for cell in cells).replace(_SPACE, " "))


def _as_markup(part: re.Match[str]) -> str:
    """In typed text that has a few tags, a line end is a line end, and any other `<` is a sign."""
    return part["tag"] or ("&lt;" if part["less"] else "<br>")


@cache
def _layout() -> Any:
    from inscriptis.html_properties import Display, WhiteSpace
    from inscriptis.model.config import ParserConfig
    from inscriptis.model.html_element import HtmlElement
    from inscriptis.model.tag import CustomHtmlTagHandlerMapping

    def block(**style: Any) -> Any:
        return HtmlElement(display=Display.block, **style)

    css = {"div": block(), "li": block(), "p": block(margin_before=1)}
    css |= {"ul": block(padding_inline=2), "ol": block(padding_inline=3)}
    css["body"] = HtmlElement(whitespace=WhiteSpace.normal)
    # The library's inner bullets are + and -, which in a note mean present and absent.
    bullets = {"ul": lambda state, _: state.li_counter.append(BULLET)}
    return ParserConfig(css, custom_html_tag_handler_mapping=CustomHtmlTagHandlerMapping(bullets, {}))


class _Outline:
    """A target for lxml's parser, which builds a tree of lines, paragraphs and lists alone.

    Left to itself, inscriptis pads a table's cells to one width and sets their lines side by side, obeys
    margins of any size, and copies a line once for each element in it.
    """

    def __init__(self, builder: Any) -> None:
        self._builder = builder
        self._root = builder.start("body", {})
        self._open: list[tuple[str, str | None, bool, bool]] = [("", None, False, False)]
        """Each open element: its tag, its tag in the outline, and whether it is hidden and verbatim."""
        self._last = ""
        """The tag or the text that came last."""
        self._cell_is_blank = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        limits.check_markup(depth=len(self._open))
        _, _, hidden, verbatim = self._open[-1]
        style = attributes.get("style", "")
        hidden = hidden or tag in _UNSEEN or "hidden" in attributes or bool(_HIDDEN.search(style))
        verbatim = verbatim or tag in ("pre", "textarea") or bool(_VERBATIM.search(style))
        shape = None if hidden else self._shape(tag, style + attributes.get("class", ""))
        self._open.append((tag, shape, hidden, verbatim))
        if shape:
            self._builder.start(shape, {})
        elif tag == "dd" or (tag in ("td", "th") and self._last != "<tr>"):
            self.data(_CELL)
        elif tag == "input" and attributes.get("type", "").lower() in ("checkbox", "radio"):
            self.data("[x] " if "checked" in attributes else "[ ] ")
        elif tag == "input" and attributes.get("type", "text").lower() in ("text", "number", "date"):
            self.data(attributes.get("value", ""))
        if shape or tag in ("td", "th"):
            self._last, self._cell_is_blank = f"<{tag}>", self._cell_is_blank or not shape

    def _shape(self, tag: str, style: str) -> str | None:
        if tag == "p":
            follows = self._last.strip("</>") in (*_HEADINGS, "li", "td", "th") and self._last != "</li>"
            return "div" if follows or _NO_MARGIN.search(style) else "p"
        if tag == "dd":  # it shares its term's line
            return None
        if tag == "dt":
            return None if self._last == "<dl>" else "br"
        if tag in _HEADINGS:
            return "p"
        return "div" if tag in _LINES or tag == "pre" else tag if tag in _SHAPING else None

    def end(self, tag: str) -> None:
        if tag in ("td", "th") and self._cell_is_blank:
            self.data("\u200b")  # a space of no width, without which its row would join the next
        tag, shape, _, _ = self._open.pop()
        if shape:
            self._builder.end(shape)
            self._last = f"</{tag}>"

    def data(self, text: str) -> None:
        tag, _, hidden, verbatim = self._open[-1]
        if hidden:
            return
        if tag == "sup" and self._last[-1:].isdigit() and text[:1].isdigit():
            text = f"^{text}"
        if text.strip():
            self._last, self._cell_is_blank = text, False
        text = legal(text).replace("&", "&amp;").replace("\xa0", _SPACE)  # inscriptis unescapes again
        first, *others = re.split(r"\r\n?|\n", text.replace(" ", _SPACE)) if verbatim else [text]
        self._builder.data(first)
        for line in others:
            self._builder.start("br", {})
            self._builder.end("br")
            self._builder.data(line)

    def close(self) -> Any:
        """The parser also calls this after an error, when elements are still open."""
        while len(self._open) > 1:
            self.end("")
        self._builder.start("br", {})  # the builder holds text back until the next tag
        return self._root
