"""Cuts a note into sentences, reading its layout as well as its punctuation."""

import re
from itertools import groupby

from semclf.extraction.lexicon.roles import words_for

BOX = re.compile(r"\[[ xX_]?\]|[☐☑☒]")
BULLET = re.compile(rf"[-*•·▪●◦>#+]|\(?\d\d?[.)](?!\d)|\(?[a-z][.)]\s|{BOX.pattern}")
LABEL = re.compile(r"[A-Za-z][\w/&' -]{0,30}:")
LINE = re.compile(r"[^\r\n]{0,200}")
CLOSED = re.compile(r"(?:[^\r\n.]{30,200}\r?\n){0,8}[^\r\n.]{0,200}\.")
"""The rest of a sentence of prose: full lines, and then a full stop."""
COLUMN_GAP = re.compile(r"\w(?: {2,}|\t| ?\| ?)(?=\w)")
LONGEST_ANSWER = 30
NARROWEST_PROSE, NARROWEST_PAGE, WIDEST_PAGE = 20, 55, 140


def _after(words: tuple[str, ...]) -> str:
    """Matches just behind the full stop of any of the words. A look-behind must have one length."""
    groups = ("|".join(group) for _, group in groupby(sorted(words, key=len), len))
    behinds = (rf"(?<=\b(?:{group}){stop})" for group in groups for stop in (r"\.", r" \."))
    return f"(?:{'|'.join(behinds)})"


class Splitter:
    def __init__(self) -> None:
        self._unfinished, self._continuing = set(words_for("unfinished")), set(words_for("continuing"))
        self._answers = {*words_for("answer"), *"0123456789"}
        answer = "|".join(map(re.escape, words_for("answer")))
        reply = "|".join(map(re.escape, words_for("reply")))
        self._breaks = re.compile(
            rf"""[.!?\r\n•]
            (?! (?<=\.)(?: \d (?<=[\d\s]\.\d)             # 1.5
                         | [ ]\d (?<=\d[ ]\.[ ]\d)        # 1 . 5, in tokenised text
                         | [A-Za-z]\b (?<=\b[A-Za-z]\..)  # b.i.d
                         | [,;:]
                         | \.{{3}} | (?<=\.{{2}})\.{{0,2}} (?<=\.{{4}})  # a row of dots that leads to a value
                         | (?=[ ]?[a-z\d(]|\r?\n[a-z])
                           (?: (?<=\b[A-Za-z]\.) | (?i:{_after(words_for("abbreviation"))}) )
                         | (?=[ ](?:[A-Z]{{2}}|[A-Z]\.)) (?<=\b[A-Z\d]\.[A-Z]\.)  # P.R.N. PAIN
                         | (?=[ ]?(?i:{"|".join(words_for("species"))})\b) (?<=\b[A-Z]\.)  # E. COLI
                         | (?=[ ]?\w) {_after(words_for("title"))} )
              | (?<=\?)(?: (?<![\w)]\?) | [,)]            # ?fracture
                         | \s*(?:{BOX.pattern})
                         | (?: [ \t]* | \s*(?:{reply})[ ]* ) (?i:{answer})\b (?![ ]*[a-z]) ) )
            (?: (?<=[.!?]) [.!?"'”’)\]]* )? (\s*)""",
            re.VERBOSE,
        )

    def split(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each sentence. Only white space lies between them."""
        spans = []
        start = len(text) - len(text.lstrip())
        for found in self._breaks.finditer(text, start):
            mark, end, following = found.start(), *found.span(1)
            if text[mark] in "\r\n•":
                if text[mark] == "•":
                    following = mark
                elif self._wrapped(text, mark, following):
                    continue
                end = mark
                while end > start and text[end - 1].isspace():
                    end -= 1
            elif mark - start < 3 and text[start:mark].isdigit() and "\n" not in found[1]:
                continue  # the number of a list item
            if end > start:
                spans.append((start, end))
            start = following
        if (end := len(text.rstrip())) > start:
            spans.append((start, end))
        return spans

    def _wrapped(self, text: str, mark: int, following: int) -> bool:
        """Whether this line break falls inside a sentence."""
        gap = text[mark:following]
        if text[mark - 1] == "?" and text.startswith(words_for("reply"), following):
            return True
        if max(gap.count("\n"), gap.count("\r")) > 1 or LABEL.match(text, following):
            return False
        line = text[max(0, mark - 200) : mark].replace("\r", "\n").rpartition("\n")[2].rstrip()
        below = LINE.match(text, following)[0]  # type: ignore[index]
        if not line or not below:
            return False
        if BULLET.match(below):  # the options of one question belong together
            return bool(BOX.match(below) and (line[-1] in ":?" or BOX.search(line)))
        last, first = line.rsplit(None, 1)[-1], below.split(None, 1)[0]
        if line[-1] == ":":
            return len(below) < LONGEST_ANSWER and not self._answers.isdisjoint(
                (first[0], first.lower().strip(".,"))
            )
        answered = last.lower() in self._answers and first.istitle() and not CLOSED.match(text, following)
        tabbed = "\t" in line.lstrip() and (first.istitle() or "\t" in below.rstrip())
        if answered or tabbed or len(COLUMN_GAP.findall(line)) > 1:
            return False  # a row of a form or table
        answers = last.istitle() and (not first.islower() or line.endswith(("? " + last, ": " + last)))
        if line[-1] in ",/&(" or (
            last.lower() in self._unfinished and not answers and ": " + last not in line
        ):
            return True
        if first in self._continuing or (first.lower() in self._continuing and line.isupper()):
            return True
        if len(line) + len(first) < 0.75 * len(below):
            return False
        full = NARROWEST_PAGE <= len(line) + len(first) <= WIDEST_PAGE
        prose = line[0].islower() or ". " in line[4:]
        if first.istitle():
            goes_on = full and prose and len(line) + len(first) >= len(below)
        else:
            goes_on = full or (first.islower() and len(line) >= NARROWEST_PROSE)
        return goes_on and bool(CLOSED.match(text, following))
