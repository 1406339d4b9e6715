"""Every example runs, and prints what is shown."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", PAGES)
def test_a_page(page, follow):
    follow.page((ROOT / page).read_text("utf-8"))


@pytest.mark.parametrize(
    "page",
    [
        "```console\n$ semclf --version\nsemclf 99\n```",
        "```console\n$ semclf extract missing.csv\n```",
        "```console\n$ semclf --version  # exits 1\n```",
        "<!-- figures vary -->\n```console\n$ semclf --version\nversion 1.0.0\n```",
        "```pycon\n>>> 1 + 1\n3\n```",
        "```yaml\nlabels: [yes, no]\n```",
        "```diff\n# notes.csv\n-2,Fever.\n+2,Chills.\n```",
    ],
)
def test_a_wrong_example_fails(page, follow):
    with pytest.raises(AssertionError):
        follow.page(page)
