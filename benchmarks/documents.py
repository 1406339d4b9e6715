"""How the time to convert a document grows with its length, and how it compares with extraction.

Run it as `python benchmarks/documents.py`. A growth near 1 is linear: eight times the length takes eight
times as long.
"""

import time

import semclf
from semclf.formats.documents import plain_text

SENTENCE = "She denies fever and has a dry cough. "
SHAPES = {
    "HTML paragraphs": lambda n: f"<p>{SENTENCE}</p>\n" * n,
    "HTML spans in one line": lambda n: "<p>" + f"<span style='color: red'>{SENTENCE}</span>" * n,
    "HTML table with one wide cell": lambda n: f"<table><tr><td>{SENTENCE * n}" + "<tr><td>a<td>b" * n,
    "typed text with tags": lambda n: f"K <3 <b>{SENTENCE}</b>\n" * n,
    "RTF paragraphs": lambda n: r"{\rtf1 " + rf"{{\b {SENTENCE}}}\par " * n + "}",
    "RTF links": lambda n: (
        r"{\rtf1 " + rf'{{\field{{\*\fldinst{{HYPERLINK "a"}}}}{{ {SENTENCE}}}}}' * n + "}"
    ),
    "RTF fonts": lambda n: r"{\rtf1{\fonttbl" + r"\f1\fcharset0 a" * n + "}" + SENTENCE * n + "}",
}


def seconds(function, argument):
    start = time.process_time()
    function(argument)
    return time.process_time() - start


if __name__ == "__main__":
    for shape in SHAPES.values():
        semclf.extract(plain_text(shape(1)))
    print(f"{'shape':32}{'growth':>8}{'share of extraction':>22}")
    for name, shape in SHAPES.items():
        short, long = (seconds(plain_text, shape(n)) for n in (4_000, 32_000))
        share = short / seconds(semclf.extract, plain_text(shape(4_000)))
        print(f"{name:32}{long / short / 8:8.2f}{share:22.2f}")
