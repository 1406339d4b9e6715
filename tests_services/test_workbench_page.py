"""Reading and finding notes in the workbench, in a browser."""

import re
from html import escape

import pytest
from playwright.sync_api import expect

MARKUP = "<b id=bold>x</b><img src=/none>"


def write(page, text, shown=None):
    page.click("#new")
    page.fill("#text", text)
    expect(page.locator("#findings")).to_have_text(shown or text)


def test_the_token_leaves_the_address_and_still_serves(bench, server):
    assert server.token not in bench.url
    bench.reload()
    bench.click("#next")
    expect(bench.locator("#note-id")).to_have_value("clinic-02")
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
    expect(bench.locator("[data-tab=mistakes] .pill")).to_have_text("not judged")


def test_an_edit_shows_its_faults_and_then_what_it_changed(bench, rules):
    faulty = rules.replace("[ago < 1]", "[agoo < 40]")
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
    bench.locator("#list tr").first.click()
    expect(bench.locator("#decision")).to_contain_text("✗ labelled PAST SMOKER")


def test_markup_in_notes_and_rules_stays_text(bench):
    write(bench, f"<p>Fever. {escape(MARKUP)}</p>", f"Fever. {MARKUP}")
    task = "labels: [a, 'X']\ndefault: a\nrules: [{id: 'X', label: 'X', when: //problem}]"
    task = task.replace("X", MARKUP)
    bench.fill("#rules", task)
    expect(bench.locator("#decision strong")).to_have_text(MARKUP)
    expect(bench.locator("#scores")).to_contain_text(MARKUP)
    assert bench.locator("#bold, img").count() == 0
    bench.fill("#rules", f"{task}\n'{MARKUP}': 1")
    expect(bench.locator("#diagnostics")).to_contain_text(MARKUP)
    assert bench.locator("#bold, img").count() == 0


def test_the_workbench_recovers_from_a_runaway_rule(bench, rules):
    write(bench, "Smokes " + "a" * 60 + "!")
    bench.fill("#rules", rules.replace("$smoked[@status = 'now']", "matches(/note/text, '(a+)+$')"))
    expect(bench.locator("#decision")).to_contain_text("stopped")
    bench.fill("#rules", rules)
    expect(bench.locator("#decision strong")).to_have_text("CURRENT SMOKER")
    expect(bench.locator("#scores")).to_contain_text("Macro F1")


def search(page, kind, value):
    page.select_option("#search-kind", kind)
    page.fill("#search-for", value)
    page.press("#search-for", "Enter")


def test_the_chart_and_the_explanation_of_a_sentence(bench):
    write(bench, "58-year-old man on warfarin 5 mg. EF 25%. Denies fever. Had a CABG.")
    expect(bench.locator("#findings .medications")).to_have_text("warfarin")
    bench.locator("#findings .finding").dblclick()
    expect(bench.locator("#why .asked")).to_contain_text("cues.tsv")
    bench.get_by_role("tab", name="Chart").click()
    for shown in "58 years old, male", "warfarin", "dose 5", "ejection fraction", "coronary artery bypass":
        expect(bench.locator("#chart")).to_contain_text(shown)


@pytest.fixture(scope="module")
def large(serve, path, tmp_path_factory):
    texts = ["Fell on ice. Smokes daily.", "Never smoked. Quillfeather visited.", "Cough. Smoaks ciggz."]
    rows = (f"{9000 - n},p{n // 3},2024-01-{1 + n % 3:02},{texts[n % 3]},NON-SMOKER" for n in range(1500))
    (table := tmp_path_factory.mktemp("notes") / "notes.csv").write_text(
        "\n".join(["id,mrn,date,text,label", *rows])
    )
    with serve(table, "--label", "label", "--rules", path) as server:
        yield server


@pytest.fixture
def corpus(page, large, path, rules):
    path.write_text(rules, "utf-8")
    page.goto(f"{large.url}/?token={large.token}")
    expect(page.locator("[data-tab=mistakes] .pill")).to_have_text("1,000")
    return page


def test_an_id_opens_its_own_note_on_its_patients_timeline(corpus):
    corpus.fill("#note-id", "8996")
    corpus.press("#note-id", "Enter")
    expect(corpus.locator("#findings")).to_contain_text("Quillfeather")
    expect(corpus.locator("#timeline b")).to_have_text(["2024-01-01", "2024-01-02", "2024-01-03"])
    corpus.locator("#timeline li").last.click()
    expect(corpus.locator("#note-id")).to_have_value("8995")
    corpus.fill("#note-id", "12")
    corpus.press("#note-id", "Enter")
    expect(corpus.locator("#notice")).to_contain_text("No note has that id")


@pytest.mark.parametrize(
    ("kind", "value", "hit"),
    [
        ("words", "quillf", "Quillf"),
        ("concept", "fall", "Fell"),
        ("xpath", "//problem[@certainty='no']", "smoked"),
    ],
)
def test_a_search_has_an_address_without_its_words(corpus, kind, value, hit):
    search(corpus, kind, value)
    expect(corpus.locator("#list .heading")).to_have_text("Found 500")
    corpus.locator("#list tr").nth(2).click()
    expect(corpus.locator("#list [aria-current=true] mark")).to_have_text(hit)
    opened = corpus.input_value("#note-id")
    assert not re.search(f"(?i)quill|fall|problem|note={opened}", corpus.url)
    corpus.reload()
    expect(corpus.locator("#list .heading")).to_have_text("Found 500")
    expect(corpus.locator("#note-id")).to_have_value(opened)
    corpus.go_back()
    expect(corpus.locator("#note-id")).to_have_value("9000")


def test_a_count_opens_a_list_of_any_length_and_an_edit_keeps_the_place(corpus, rules):
    corpus.locator("#scores tr", has_text="CURRENT SMOKER").get_by_role("button", name="500").click()
    for size in range(100, 500, 100):
        expect(corpus.locator("#list tr")).to_have_count(size)
        corpus.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(corpus.locator("#list tr")).to_have_count(500)
    corpus.locator("#list tr").nth(420).click()
    expect(corpus.locator("#note-id")).to_have_value("7740")
    place = corpus.locator("#list").evaluate("list => list.scrollTop")
    corpus.fill("#rules", rules + "# more\n")
    expect(corpus.locator("body")).to_have_attribute("aria-busy", "false")
    expect(corpus.locator("#list tr")).to_have_count(500)
    assert corpus.locator("#list").evaluate("list => list.scrollTop") == place
    expect(corpus.locator("#note-id")).to_have_value("7740")


def test_an_edit_keeps_the_place_in_a_long_note(bench, rules):
    write(bench, "Smokes daily. " + "Seen in clinic today. " * 600)
    bench.locator("#findings").evaluate("note => note.scrollTop = 900")
    bench.fill("#rules", rules + "# more\n")
    expect(bench.locator("body")).to_have_attribute("aria-busy", "false")
    assert bench.locator("#findings").evaluate("note => note.scrollTop") == 900


def test_a_missed_phrase_is_added_with_a_click(corpus):
    corpus.get_by_role("tab", name="Missed phrases").click()
    corpus.locator("#missed tr", has_text="Smoaks").get_by_role("button", name="Add to").first.click()
    expect(corpus.locator("#rules")).to_have_value(re.compile(r"synonyms: \[smoaks"))
    expect(corpus.locator("[data-tab=changed] .pill")).to_have_text("500")


def test_a_phone_needs_no_sideways_scrolling(corpus):
    corpus.set_viewport_size({"width": 390, "height": 800})
    corpus.get_by_role("tab", name="Mistakes").click()
    assert corpus.locator("#list .wide").first.bounding_box()["width"] > 300
    assert corpus.evaluate("document.documentElement.scrollWidth") <= 390
