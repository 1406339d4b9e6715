"""Drives the pages in headless Chromium, which must be on the PATH."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

import semclf
from semclf.files import shipped

RULES = "# The author's own words.\n" + (shipped("rules") / "smoking.yaml").read_text("utf-8")
MARKUP = "<b id=bold>x</b><img src=/none>"
expect.set_options(timeout=20_000)


@contextmanager
def serve(*arguments):
    command = [
        sys.executable,
        "-c",
        "from semclf.cli import main; main()",
        "serve",
        "--port",
        "0",
        *arguments,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, token = re.search(r"(http://[^/]+).*=(\S+)", process.stdout.readline()).groups()
            yield SimpleNamespace(url=url, token=token, headers={"Authorization": f"Bearer {token}"})
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """It fails the test on a script's error, a breach of the content policy, or a request to elsewhere."""
    faults = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert faults == []


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    (path := tmp_path_factory.mktemp("rules") / "mine.yaml").write_text(RULES, "utf-8")
    return path


@pytest.fixture(scope="module")
def server(path):
    model = path.with_name("infection.model")
    semclf.train("demo:triage", label="infection", features="words+lda:8", classifier="logistic").save(model)
    rules = ["--rules", path, "--rules", "alcohol", "--time-limit", "4"]
    with serve("demo:smoking", "--label", "label", "--model", model, *rules) as server:
        yield server


@pytest.fixture
def bench(page, server, path):
    path.write_text(RULES, "utf-8")
    page.goto(f"{server.url}/?token={server.token}")
    expect(page.locator("#scores")).to_contain_text("Macro F1")
    return page


def write(page, text):
    page.click("#new")
    page.fill("#text", text)
    expect(page.locator("#findings")).to_have_text(text)


def test_the_token_leaves_the_address_and_still_serves(bench, server):
    assert server.token not in bench.url
    bench.reload()
    bench.click("#next")
    expect(bench.locator("#note-id")).to_have_text("clinic-02")
    expect(bench.locator("#decision strong")).to_have_text("PAST SMOKER")
    expect(bench.locator("#decision .fired")).to_contain_text("quit")
    expect(bench.locator("#findings .evidence").last).to_contain_text("smoking")


def test_findings_differ_without_colour_and_show_their_cues(bench):
    write(bench, "😷 Cough. Denies fever. Possible pneumonia. History of gout. Her father has asthma.")
    findings = bench.locator("#findings .finding")
    expect(findings).to_have_text(["Cough", "fever", "pneumonia", "gout", "asthma"])
    looks = findings.evaluate_all(
        "all => all.map(getComputedStyle).map(s => "
        "[s.textDecorationLine, s.borderBottomStyle, s.backgroundImage.length, s.boxShadow.length] + '')"
    )
    assert len(set(looks)) == 5
    expect(bench.locator("#findings").get_by_label("possible")).to_be_visible()
    findings.nth(1).hover()
    expect(bench.locator("#findings .cue")).to_have_text("Denies")
    expect(bench.get_by_role("tooltip")).to_contain_text("Denies")
    findings.nth(4).focus()
    expect(bench.get_by_role("tooltip")).to_contain_text("father")
    bench.get_by_role("tab", name="XML").click()
    expect(bench.locator("#xml")).to_contain_text('name="fever" certainty="no"')


def test_notes_with_the_labels_of_another_task_are_not_judged(bench):
    bench.fill(
        "#rules", "labels: [ill, well]\ndefault: well\nrules: [{id: any, label: ill, when: //problem}]"
    )
    expect(bench.locator("[data-pane=mistakes] .pill")).to_have_text("not judged")


def test_an_edit_shows_its_faults_and_then_what_it_changed(bench):
    faulty = RULES.replace("[ago < 1]", "[agoo < 40]")
    bench.fill("#rules", faulty)
    line = faulty[: faulty.index("agoo")].count("\n") + 1
    expect(bench.locator("#diagnostics")).to_contain_text(f"Line {line}")
    expect(bench.locator(f".line:nth-child({line}).fault u")).to_have_text("agoo")
    expect(bench.locator("#scores")).not_to_contain_text("Macro F1")
    bench.click("#diagnostics li")
    for key in "ArrowRight", "ArrowRight", "Delete":
        bench.keyboard.press(key)
    expect(bench.locator("#diagnostics")).to_be_empty()
    expect(bench.locator("#scores")).to_contain_text("▼")
    expect(bench.locator(".line.failed").first).to_be_attached()
    bench.get_by_role("tab", name="Changed").click()
    bench.locator("#changed tr").first.click()
    expect(bench.locator("#decision")).to_contain_text("✗ labelled PAST SMOKER")


def test_a_note_becomes_an_example_and_is_saved(bench, path):
    write(bench, 'Says: "never smoked" #1')
    expect(bench.locator("#decision strong")).to_have_text("NON-SMOKER")
    bench.click("#add-example")
    expect(bench.locator("#examples")).to_contain_text('Says: "never smoked" #1')
    bench.keyboard.press("Control+s")
    expect(bench.locator("#state")).to_have_text("Saved")
    added = '  - {text: "Says: \\"never smoked\\" #1", label: NON-SMOKER}\n'
    assert path.read_text("utf-8") == RULES + added


def test_a_file_that_changed_on_disk_is_not_overwritten(bench, path):
    bench.fill("#rules", RULES + "# mine\n")
    path.write_text(RULES + "# hers\n", "utf-8")
    bench.click("#save")
    expect(bench.locator("#notice")).to_contain_text("changed on disk")
    assert path.read_text("utf-8") == RULES + "# hers\n"
    bench.get_by_text("Load it from disk").click()
    expect(bench.locator("#rules")).to_have_value(RULES + "# hers\n")
    bench.keyboard.press("Control+z")
    expect(bench.locator("#rules")).to_have_value(RULES + "# mine\n")


def test_unsaved_text_outlives_a_look_at_another_file(bench):
    bench.fill("#rules", RULES + "# mine\n")
    bench.select_option("#file", "alcohol.yaml")
    expect(bench.locator("#decision strong")).to_have_text("none")
    expect(bench.locator("#save")).to_be_hidden()
    bench.select_option("#file", "mine.yaml")
    expect(bench.locator("#rules")).to_have_value(RULES + "# mine\n")


def test_markup_in_notes_and_rules_stays_text(bench):
    write(bench, f"Fever. {MARKUP}")
    task = "labels: [a, 'X']\ndefault: a\nrules: [{id: 'X', label: 'X', when: //problem}]"
    task = task.replace("X", MARKUP)
    bench.fill("#rules", task)
    expect(bench.locator("#decision strong")).to_have_text(MARKUP)
    expect(bench.locator("#scores")).to_contain_text(MARKUP)
    assert bench.locator("#bold, img").count() == 0
    bench.fill("#rules", f"{task}\n'{MARKUP}': 1")
    expect(bench.locator("#diagnostics")).to_contain_text(MARKUP)
    assert bench.locator("#bold, img").count() == 0


def test_the_workbench_recovers_from_a_runaway_rule(bench):
    write(bench, "Smokes " + "a" * 60 + "!")
    bench.fill("#rules", RULES.replace("$smoked[@status = 'now']", "matches(/note/text, '(a+)+$')"))
    expect(bench.locator("#decision")).to_contain_text("were stopped")
    bench.fill("#rules", RULES)
    expect(bench.locator("#decision strong")).to_have_text("CURRENT SMOKER")
    expect(bench.locator("#scores")).to_contain_text("Macro F1")


def test_the_board_follows_arrivals_changes_and_discharges(page, server):
    def send(method, id, text=None):
        url = f"{server.url}/api/patients/{id}"
        page.request.fetch(url, method=method, headers=server.headers, data=text and {"text": text})

    page.goto(f"{server.url}/board?token={server.token}")
    expect(page.locator("#patients")).to_contain_text("Nobody is here")
    expect(page.get_by_text("A research aid")).to_be_visible()
    ids, chart = page.locator("#patients .id"), page.locator("#chart")
    send("PUT", "a", f"ANKLE INJURY. twisted it at soccer. {MARKUP}")
    send("PUT", "b", "Fever and productive cough for a week.")
    expect(ids).to_have_text(["b", "a"])
    ids.last.click()
    expect(chart).to_contain_text(MARKUP)
    assert page.locator("#bold, img").count() == 0
    send("PUT", "a", "FEVER, CONFUSION. shaking chills, no rash.")
    expect(ids).to_have_text(["a", "b"])
    expect(chart.locator(".note .certainty-no")).to_have_text("rash")
    expect(chart.locator(".topics")).to_contain_text("fever")
    expect(chart.locator(".drivers tr").first).to_contain_text("raises")
    send("PUT", "c", " ")
    send("DELETE", "a")
    expect(ids).to_have_text(["c", "b"])
    expect(page.locator("#patients")).to_contain_text("not scored")
    expect(chart).to_have_text("a has left the board.")


def test_the_demo_board_says_when_its_server_has_gone(page):
    with serve("--demo") as demo:
        page.goto(f"{demo.url}/board?token={demo.token}")
        expect(page.locator("#patients .id")).to_have_count(24)
        expect(page.locator("#chart")).to_contain_text("Most probable topics")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_the_api_docs_work_offline(page, server):
    page.goto(f"{server.url}/docs?token={server.token}")
    page.click('[data-path="/api/extract"]')
    page.click("button.execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"problem": "fever"')
