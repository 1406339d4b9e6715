"""Every example runs, and prints what is shown."""

import re
from pathlib import Path

import pytest
import typer

from semclf.cli import app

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


@pytest.mark.parametrize("page", PAGES)
def test_a_command_that_is_not_run_has_only_options_that_exist(page):
    blocks = "".join(re.findall(r"(?s)```sh\n(.*?)```", (ROOT / page).read_text("utf-8")))
    for name, arguments in re.findall(r"(?m)^semclf (\w+)(.*)", blocks.replace("\\\n", "")):
        known = {option for each in typer.main.get_command(app).commands[name].params for option in each.opts}
        assert set(re.findall(r" (--?[a-zA-Z][\w-]*)", arguments)) <= known


def test_the_source_files_that_the_manual_names_exist():
    files = [f"/{path.relative_to(ROOT).as_posix()}" for path in ROOT.glob("[a-z]*/**/*")]
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```", "", (ROOT / page).read_text("utf-8"))
        for name in re.findall(r"`([a-z][\w/-]*(?:\.py|\.tsv|/))`", prose):
            assert (ROOT / name).exists() or any(f.endswith(f"/{name.rstrip('/')}") for f in files), (
                page,
                name,
            )
