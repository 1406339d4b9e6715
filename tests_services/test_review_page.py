"""Reviewing a sample from the keyboard, in two browsers."""

import json

import pytest
from playwright.sync_api import expect

from semclf.cli import run

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
SIZE = 12


@pytest.fixture
def sheet(tmp_path):
    sheet = tmp_path / "sheet.csv"
    assert run(["sample", "demo:triage", "--rules", "infection", "-n", SIZE, "-o", sheet]) == 0
    return sheet


def start(page, server, reviewer):
    page.goto(f"{server.url}/review?token={server.token}")
    expect(page.locator("#note")).to_contain_text("Type your name")
    page.fill("#reviewer", reviewer)
    page.press("#reviewer", "Enter")
    expect(page.locator("#keys kbd").first).to_have_text("1")


def press(page, key, done):
    page.keyboard.press(key)
    expect(page.locator("#progress")).to_have_text(f"{done} of {SIZE} labelled")


def test_answers_can_be_undone_and_outlive_a_kill_and_a_second_tab(new_tab, serve, sheet):
    page, other, log = new_tab(), new_tab(), sheet.with_suffix(".labels.jsonl")
    with serve(sheet, "--rules", "infection") as server:
        start(page, server, "ann")
        first = page.inner_text("#note")
        press(page, "1", 1)
        press(page, "u", 0)
        expect(page.locator("#note")).to_have_text(first)
        press(page, "0", 1)
        start(other, server, "ann")
        press(other, "1", 2)
        press(other, "1", 3)
        server.process.kill()
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line["reviewer"] for line in lines] == ["ann"] * 5 and first[:20] not in log.read_text()
    with serve(sheet, "--rules", "infection") as server:
        start(page, server, "ann")
        expect(page.locator("#progress")).to_have_text(f"3 of {SIZE} labelled")


def test_the_end_shows_weighted_figures_and_disagreements_to_settle(new_tab, serve, sheet):
    page, other = new_tab(), new_tab()
    with serve(sheet, "--rules", "infection") as server:
        start(other, server, "bo")
        press(other, "0", 1)
        start(page, server, "ann")
        for done in range(1, SIZE + 1):
            press(page, "01"[done % 2], done)
        expect(page.locator("#results")).to_contain_text("weighted to the whole corpus")
        page.get_by_text("Settle ›").click()
        expect(page.locator("#heading .pill")).to_have_count(2)
        page.keyboard.press("1")
        expect(page.locator("#results")).to_contain_text(f"Scored on {SIZE} notes")
        expect(page.get_by_text("Settle ›")).to_have_count(0)
