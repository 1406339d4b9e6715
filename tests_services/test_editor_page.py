"""Editing rule files in the workbench, in two browsers."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def type_at(page, offset, text):
    page.locator("#rules").evaluate("(input, at) => (input.focus(), input.setSelectionRange(at, at))", offset)
    page.keyboard.type(text)


def paste(page, text):
    """Firefox's driver would type it key by key, and the editor would indent each line."""
    page.locator("#rules").evaluate("input => (input.focus(), input.select())")
    page.evaluate("text => document.execCommand('insertText', false, text)", text)


def save(page):
    page.click("#save")
    expect(page.locator("#state")).to_have_text("Saved")


def test_two_tabs_keep_both_edits_even_after_an_undo(open_bench, path, rules):
    first, second = open_bench(), open_bench()
    type_at(second, len(rules), "# second")
    first.bring_to_front()
    type_at(first, 0, "# first ")
    save(first)
    second.bring_to_front()
    expect(second.locator("#rules")).to_have_value(f"# first {rules}# second\n")
    second.focus("#rules")
    second.keyboard.press("Control+z")
    save(second)
    assert path.read_text("utf-8") == f"# first {rules}# second\n"


def test_edits_of_one_place_are_shown_side_by_side(bench, path, rules):
    paste(bench, rules + "# mine\n")
    path.write_text(rules + "# hers\n", "utf-8")
    expect(bench.locator("#conflicts pre")).to_have_text(["# mine", "# hers"])
    bench.click("#save")
    expect(bench.locator("#notice")).to_contain_text("not saved")
    assert path.read_text("utf-8") == rules + "# hers\n"
    bench.get_by_text("Keep both").click()
    expect(bench.locator("#conflicts")).to_be_empty()
    save(bench)
    assert path.read_text("utf-8") == rules + "# hers\n# mine\n"


def test_a_double_click_saves_once(bench, path, rules):
    paste(bench, rules + "# mine\n")
    bench.locator("#save").evaluate("button => (button.click(), button.click())")
    expect(bench.locator("#state")).to_have_text("Saved")
    expect(bench.locator("#notice")).to_be_empty()
    assert path.read_text("utf-8") == rules + "# mine\n"


def test_a_draft_outlives_a_file_switch_a_reload_and_a_restart(new_tab, serve, path, rules):
    path.write_text(rules, "utf-8")
    page = new_tab()
    with serve("--rules", path, "--rules", "alcohol") as server:
        page.goto(f"{server.url}/?token={server.token}")
        expect(page.locator("#rules")).to_have_value(rules)
        paste(page, rules + "# mine\n")
        page.select_option("#file", "alcohol.yaml")
        expect(page.locator("#save")).to_be_hidden()
        page.select_option("#file", "mine.yaml")
        expect(page.locator("#rules")).to_have_value(rules + "# mine\n")
        page.reload()
        expect(page.locator("#rules")).to_have_value(rules + "# mine\n")
    page = new_tab()
    with serve("--rules", path, port=server.port) as again:
        page.goto(f"{again.url}/workbench?token={again.token}")
        expect(page.locator("#rules")).to_have_value(rules + "# mine\n")
        page.get_by_text("Discard it").click()
        expect(page.locator("#state")).to_have_text("Saved")


def test_a_file_that_fails_to_open_is_not_named(bench, path):
    path.with_name("other.yaml").unlink(missing_ok=True)
    bench.select_option("#file", "other.yaml")
    expect(bench.locator("#notice")).to_contain_text("Cannot read")
    expect(bench.locator("#file")).to_have_value("mine.yaml")


def test_names_are_completed(bench):
    start = "labels: [a, b]\ndefault: b\nrules:\n  - id: x\n    label: a\n    when: "
    paste(bench, start)
    type_at(bench, len(start), "//medic")
    for option, then in (
        ("medication", "[is"),
        ("is-a(", "'anticoagul"),
        ("anticoagulant", "')][@sta"),
        ("state", ""),
    ):
        expect(bench.get_by_role("listbox").get_by_role("option").first).to_contain_text(option)
        bench.keyboard.press("Tab")
        bench.keyboard.type(then)
    expect(bench.locator("#rules")).to_have_value(start + "//medication[is-a('anticoagulant')][@state")


def test_a_slip_is_marked_on_its_own_line(bench, rules):
    faulty = rules.replace("    label: PAST SMOKER", "    label PAST SMOKER", 1)
    paste(bench, faulty)
    line = faulty[: faulty.index("label PAST")].count("\n") + 1
    expect(bench.locator("#diagnostics")).to_contain_text(re.compile(f"Line {line}.*(colon|:)"))


def test_an_example_keeps_the_chosen_label_and_the_focus(bench, path, rules):
    bench.click("#new")
    bench.fill("#text", "Has a cough. Never smoked")
    expect(bench.locator("#decision strong")).to_have_text("NON-SMOKER")
    bench.select_option("#example-label", "SMOKER")
    bench.fill("#text", 'Has a cough. Says: "never smoked" #1')
    expect(bench.locator("#findings")).to_contain_text("#1")
    bench.click("#add-example")
    expect(bench.locator("#examples")).to_contain_text('Says: "never smoked" #1')
    expect(bench.locator("#rules")).not_to_be_focused()
    bench.click("#add-example")
    expect(bench.locator("#notice")).to_contain_text("already the example")
    save(bench)
    assert path.read_text("utf-8") == rules + '  - {text: "Says: \\"never smoked\\" #1", label: SMOKER}\n'
