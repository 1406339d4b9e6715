"""From a corpus whose truth is known, through a sheet, to figures for the whole of it."""

import csv
import json
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace

import semclf
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.experiments.cohorts import open_notes
from semclf.notes import Note

RULE = """
labels: [fever, none]
default: none
concepts: [fever]
hotspot: hot
rules: [{id: stated, label: fever, when: "//problem[@certainty = 'high']"}]
"""
KINDS = [
    ("Has a fever.", "fever", 40),
    ("No fever.", "none", 60),
    ("Feels hot.", "fever", 60),
    ("Twisted ankle.", "none", 840),
]
"""The rule is right on all that it finds, and finds 40 of 100."""
ROWS = [(text, truth) for text, truth, count in KINDS for _ in range(count)]
CORPUS = [
    Note(f"n{n}", f"{text} Bed {n}.", metadata={"truth": truth, "site": "AB"[n % 2]})
    for n, (text, truth) in enumerate(ROWS)
]


@pytest.fixture(autouse=True)
def files():
    Path("fever.yaml").write_text(RULE)
    write("notes.csv", [{"id": note.id, "text": note.text, **note.metadata} for note in CORPUS])


def write(path, rows):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def read(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def reviewed(path, first=None):
    rows = read(path)
    return [row | {"label": row["truth"]} for row in rows[:first]] + rows[len(rows[:first]) :]


def draw(*options, n=120, to="sheet.csv"):
    assert run(["sample", "notes.csv", "--rules", "fever.yaml", "-n", n, "-o", to, *options]) == 0
    return to


def scored(rows, **settings):
    return semclf.evaluate(write("done.csv", rows), **{"rules": "fever.yaml"} | settings)


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_a_sheet_has_three_strata_and_hides_the_prediction(capsys):
    rows = read(draw())
    assert list(rows[0]) == ["id", "text", "label", "sample_stratum", "sample_weight", "truth", "site"]
    assert len({row["id"] for row in rows}) == 120 and not any(row["label"] for row in rows)
    assert sum(float(row["sample_weight"]) for row in rows) == pytest.approx(len(CORPUS))
    strata = Counter(row["sample_stratum"] for row in rows)
    assert len(strata) == 3 and not any("fever" in name or "none" in name for name in strata)
    assert len({row["sample_stratum"] for row in rows[:20]}) == 3
    said = capsys.readouterr().err
    assert "40 of 40 predicted 'fever'" in said and "of 120 predicted 'none', near misses" in said
    assert "about this wide" in said
    assert {row["prediction"] for row in read(draw("--show-prediction"))} == {"fever", "none"}


def test_the_seed_decides_the_draw_in_the_command_and_in_python():
    ids = [note.id for note in semclf.sample(CORPUS, rules="fever.yaml", n=120, seed=3).notes()]
    assert ids == [row["id"] for row in read(draw("--seed", 3))] != [row["id"] for row in read(draw())]


def test_a_workbook_lists_the_labels_and_can_be_read_again():
    sheet = zipfile.ZipFile(draw(to="sheet.xlsx")).read("xl/worksheets/sheet1.xml").decode()
    assert 'sqref="C2:C121"' in sheet and '"fever,none"' in sheet
    write("answers.csv", [{"id": note.id, "label": note.metadata["truth"]} for note in CORPUS])
    assert semclf.evaluate("sheet.xlsx", "answers.csv", rules="fever.yaml").corpus == len(CORPUS)


def test_figures_are_those_of_the_corpus_and_not_of_the_sheet():
    rows = reviewed(draw("--seed", 4))
    report = scored(rows)
    metrics, cases = report.results[0].metrics, report.expected_cases["fever"]
    missed = sum(float(row["sample_weight"]) for row in rows if "hot" in row["text"])
    assert cases.value == pytest.approx(40 + missed) and holds(cases, 100)
    assert metrics["sensitivity"].value == pytest.approx(40 / (40 + missed), abs=1e-5)
    assert holds(metrics["sensitivity"], 0.4) and holds(report.prevalence["fever"], 0.1)
    assert metrics["ppv"].value == 1 and metrics["ppv"].low == pytest.approx(0.912, abs=0.01)
    assert not report.warnings


def test_unreviewed_rows_count_the_same_whether_blank_or_deleted(capsys):
    rows = reviewed(draw(), first=50)
    assert scored(rows[:50]).results == scored(rows).results
    capsys.readouterr()
    assert run(["evaluate", "done.csv", "--rules", "fever.yaml"]) == 0
    out, err = capsys.readouterr()
    assert err == "Left out, as notes without a label: 70.\n"
    assert sum(cases["value"] for cases in json.loads(out)["expected_cases"].values()) == pytest.approx(1000)


def test_a_review_of_the_positives_alone_gives_no_sensitivity():
    with pytest.raises(SemclfError, match="960 of the 1,000"):
        scored([row for row in reviewed(draw()) if "Has" in row["text"]])


def test_weights_of_a_users_own_are_used():
    strata = {"Has": ("yes", 1), "No ": ("no", 10), "Fee": ("no", 10), "Twi": ("no", 10)}
    rows = [
        {"text": note.text, "label": note.metadata["truth"]}
        | dict(zip(["sample_stratum", "sample_weight"], strata[note.text[:3]], strict=True))
        for note in CORPUS[:40] + CORPUS[40::10]
    ]
    assert scored(rows).results[0].metrics["sensitivity"].value == 0.4
    with pytest.raises(SemclfError, match="must be a number above 0"):
        scored([*rows, rows[0] | {"sample_weight": "-1"}])


def test_rules_that_changed_keep_the_weights_and_get_wider_intervals():
    rows = reviewed(draw())
    Path("better.yaml").write_text(RULE + "terms: [{name: fever, synonyms: [feels hot]}]")
    report = scored(rows, rules="better.yaml")
    assert report.prevalence["fever"].value == scored(rows).prevalence["fever"].value
    metrics = report.results[0].metrics
    assert metrics["sensitivity"].value == metrics["ppv"].value == 1 and metrics["ppv"].low < 0.8
    assert "Other rules" in report.warnings[0]
    Path("tidied.yaml").write_text(f"# Reviewed.{RULE}examples: [{{text: Has a fever., label: fever}}]")
    assert scored(rows, rules="tidied.yaml").results[0].metrics == scored(rows).results[0].metrics


def test_a_subgroup_stands_for_its_own_part_of_the_corpus():
    rows = reviewed(draw(), first=90)
    site, alone = scored(rows, by="site").results[0].subgroups["A"], scored(rows, where="site=A")
    assert site.metrics == alone.results[0].metrics and 300 < alone.corpus < 700


def test_a_second_round_goes_where_the_interval_is_widest():
    first = reviewed(draw(n=40))
    second = reviewed(draw("--after", write("first.csv", first), n=100, to="second.csv"))
    assert not {row["id"] for row in first} & {row["id"] for row in second}
    assert sum("ankle" in row["text"] for row in second) > 55
    before, both = (scored(rows).results[0].metrics["sensitivity"] for rows in (first, first + second))
    assert both.high - both.low < before.high - before.low and scored(first + second).corpus == 1000


def test_excluded_notes_are_not_drawn_and_other_draws_are_not_joined():
    write("seen.csv", [{"id": note.id} for note in CORPUS[::2]])
    rows = reviewed(draw("--exclude", "seen.csv", to="other.csv"))
    assert {row["site"] for row in rows} == {"B"} and scored(rows).corpus == 500
    with pytest.raises(SemclfError, match="cannot be joined"):
        scored(rows + [row for row in reviewed(draw()) if row["site"] == "A"])


def test_a_reviewed_sheet_is_never_overwritten(capsys):
    write("sheet.csv", reviewed(draw(), first=1))
    assert run(["sample", "notes.csv", "--rules", "fever.yaml", "-o", "sheet.csv"]) == 2
    assert "holds labels" in capsys.readouterr().err


def test_the_least_certain_notes_train_but_are_not_scored():
    model = semclf.train(CORPUS[::5], label="truth", classifier="logistic")
    picked = semclf.sample(CORPUS, model=model, n=30, uncertain=True).notes()
    surest = sorted(max(decision.scores.values()) for decision in model.classify_all(CORPUS))[29]
    assert max(max(decision.scores.values()) for decision in model.classify_all(picked)) == surest

    def done(notes):
        return [replace(n, metadata=n.metadata | {"label": n.metadata["truth"], "truth": "?"}) for n in notes]

    with pytest.raises(SemclfError, match="unfit for evaluation"):
        semclf.evaluate(done(picked), model=model)
    drawn = semclf.sample(CORPUS, model=model, n=60).notes()
    report = semclf.compare(done(picked + drawn), classifiers="logistic", folds=2, repeats=1)
    assert report.ids == [note.id for note in drawn] and report.corpus == 1000


def test_a_sheet_guards_against_formulas_and_is_scored_without_the_guard():
    cells = {"truth": "none", "change": -3}
    notes = [Note(f"-{n}", text, metadata=cells) for n, text in enumerate(["=1", "-fever"])]
    semclf.sample(notes, rules="fever.yaml").save("sheet.csv")
    assert {row["text"] for row in read("sheet.csv")} == {"'=1", "'-fever"}
    report = scored(reviewed("sheet.csv"), where="change<0")
    assert sorted(report.ids) == ["-0", "-1"]
    assert {note.text for note in open_notes("done.csv", (), ())} == {"=1", "-fever"}


def test_two_reviewers_sheets_are_not_counted_as_two_samples():
    with pytest.raises(SemclfError, match="in the sample twice"):
        scored(reviewed(draw()) * 2)


def answers_alone(rows):
    return write("answers.csv", [{"id": row["id"], "label": row["truth"]} for row in rows])


def test_answers_without_the_samples_columns_are_weighted_all_the_same():
    semclf.sample("notes.csv", rules="fever.yaml", n=120).save("sheet.csv")
    answers = answers_alone(read("sheet.csv"))
    exact = semclf.evaluate("sheet.csv", rules="fever.yaml", labels=answers)
    found = semclf.evaluate("notes.csv", rules="fever.yaml", labels=answers)
    assert found.corpus == 1000 and "weighted to the whole corpus by its answers" in " ".join(found.warnings)
    sensitivities = [report.results[0].metrics["sensitivity"].value for report in (exact, found)]
    assert sensitivities[0] == pytest.approx(sensitivities[1])


def test_a_fair_share_of_the_notes_is_not_weighted_and_flagged_ones_alone_give_only_a_ppv():
    fair = semclf.evaluate("notes.csv", rules="fever.yaml", labels=answers_alone(read("notes.csv")[::5]))
    assert not fair.strata and len(fair.warnings) == 1
    flagged = semclf.evaluate("notes.csv", rules="fever.yaml", labels=answers_alone(read("notes.csv")[:40]))
    assert "Only its PPVs hold" in " ".join(flagged.warnings)


def test_an_operating_point_is_chosen_for_the_corpus_that_a_sample_stands_for():
    kinds = [("fever", "1", 1, 40), ("ankle", "1", 10, 6), ("ankle", "0", 10, 60)]
    rows = [(text, label, weight) for text, label, weight, count in kinds for _ in range(count)]
    notes = [
        Note(
            str(n),
            f"{text} bed{n}",
            metadata={"label": label, "sample_weight": weight, "sample_stratum": text},
        )
        for n, (text, label, weight) in enumerate(rows)
    ]
    # "fever" finds 40 of the sheet's 46 cases, but only 40 of the corpus's 100.
    model = semclf.train(notes, classifier="logistic", operating_point="ppv=0.99")
    assert model.threshold.sensitivity == pytest.approx(0.4)
    assert semclf.train(notes, classifier="logistic", operating_point="sensitivity=0.8").threshold.ppv < 0.5


@pytest.mark.parametrize("changed", ["{}", "{}.0", "{:,}", "{:09}"])
def test_ids_that_a_spreadsheet_changed_are_the_same_in_every_file(changed):
    notes = [Note(f"00{1000 + n}", "Has a fever." if n % 2 else "Well.") for n in range(4)]
    write("ann.csv", [{"id": note.id, "label": "fever"} for note in notes])
    write("bo.csv", [{"id": changed.format(1000 + n), "label": "fever" if n else "none"} for n in range(4)])
    for files in ["ann.csv", "bo.csv"], ["bo.csv", "ann.csv"]:
        assert semclf.evaluate(notes, rules="fever.yaml", labels=files).ids == [note.id for note in notes[1:]]


def test_rounded_ids_are_named_as_the_cause_and_their_sheet_is_not_overwritten():
    write("sheet.csv", [{"id": "1.4073E+11", "label": label} for label in ("fever", "none")])
    with pytest.raises(SemclfError, match="a spreadsheet rounded"):
        semclf.evaluate("notes.csv", rules="fever.yaml", labels="sheet.csv")
    assert run(["sample", "notes.csv", "--rules", "fever.yaml", "-o", "sheet.csv"]) == 2
    assert len(read("sheet.csv")) == 2


def test_rules_alone_are_not_said_to_be_cross_validated():
    report = semclf.compare("notes.csv", label="truth", classifiers=["rules:fever.yaml"])
    assert report.design.startswith("Scored on 1,000 notes")


@pytest.mark.parametrize("where", [[], ["site=A"]])
def test_coverage_weights_a_sheet_as_evaluate_does(capsys, where):
    semclf.sample("notes.csv", rules="fever.yaml", n=120).save("sheet.csv")
    write("sheet.csv", reviewed("sheet.csv", 100))
    options = ["--label", "label", "--format", "json", *(f"--where={each}" for each in where)]
    assert run(["rules", "coverage", "fever.yaml", "sheet.csv", *options]) == 0
    printed = capsys.readouterr()
    npv = semclf.evaluate("sheet.csv", rules="fever.yaml", where=where).results[0].metrics["npv"].value
    assert json.loads(printed.out)["tasks"][0]["rules"]["(default)"]["precision"] == pytest.approx(npv)
    assert printed.err.count("without a label") == 1


def test_coverage_joins_labels_as_evaluate_does(capsys):
    answers = answers_alone(read(draw()))
    npv = semclf.evaluate("sheet.csv", answers, rules="fever.yaml").results[0].metrics["npv"].value
    for notes in ["sheet.csv"], ["notes.csv", "--labels", "sheet.csv"]:
        capsys.readouterr()
        assert run(["rules", "coverage", "fever.yaml", *notes, "--labels", answers, "--format", "json"]) == 0
        rules = json.loads(capsys.readouterr().out)["tasks"][0]["rules"]
        assert rules["(default)"]["precision"] == pytest.approx(npv, abs=1e-6)


def test_neither_a_stratums_number_nor_the_order_of_rows_gives_the_prediction_away():
    numbers, places = set(), []
    for seed in range(8):
        Path("other.yaml").write_text(RULE.replace("stated", f"stated{seed}"))
        rows = semclf.sample(CORPUS[::4], rules="other.yaml", n=20, seed=seed).notes(show_prediction=True)
        flagged = {n: row for n, row in enumerate(rows) if row.metadata["prediction"] == "fever"}
        numbers |= {row.metadata["sample_stratum"][:2] for row in flagged.values()}
        places += flagged
    assert len(numbers) > 1 and sum(places) / len(places) == pytest.approx(9.5, abs=1.5)


def test_a_blind_sheet_shows_no_stratum_and_gives_the_same_figures():
    plain, blind = reviewed(draw(), first=80), reviewed(draw("--blind", to="blind.csv"), first=80)
    assert len({row["sample_stratum"].split("-")[2] for row in blind}) == 120
    assert not any(row["sample_weight"] for row in blind)
    assert scored(blind).results == scored(plain).results
    second = reviewed(draw("--after", write("first.csv", blind), "--blind", n=20, to="second.csv"))
    assert scored(blind + second).corpus == 1000


LEARNED = {"classifiers": "logistic", "folds": 2, "repeats": 1}


def test_answers_alone_are_weighted_by_the_tasks_rules_where_every_system_learns():
    answers = answers_alone(read(draw()))
    exact, found = (
        semclf.compare(n, answers, task="fever.yaml", filters="unfiltered", **LEARNED)
        for n in ("sheet.csv", "notes.csv")
    )
    assert found.prevalence["fever"].value == pytest.approx(exact.prevalence["fever"].value)
    settings = {
        "task": "fever.yaml",
        "filtered": False,
        "classifier": "logistic",
        "operating_point": "sensitivity=0.9",
    }
    exact, found = (semclf.train(n, answers, **settings).threshold for n in ("sheet.csv", "notes.csv"))
    assert found.specificity == pytest.approx(exact.specificity)


def test_answers_that_were_plainly_chosen_and_cannot_be_weighted_give_no_figure():
    answers = answers_alone(read(draw()))
    with pytest.raises(SemclfError, match="give its sheet"):
        semclf.compare("notes.csv", answers, **LEARNED)
    with pytest.raises(SemclfError, match="give its sheet"):
        semclf.train("notes.csv", answers, classifier="logistic", operating_point="sensitivity=0.9")
    assert semclf.compare("notes.csv", [answers, "sheet.csv"], **LEARNED).corpus == 1000
    assert len(semclf.compare("notes.csv", answers, where="label!=", **LEARNED).ids) == 120


@pytest.mark.parametrize("rows", [slice(None, None, 7), slice(200)])
def test_a_fair_share_or_one_stretch_of_the_notes_is_compared_as_it_is(rows):
    report = semclf.compare("notes.csv", answers_alone(read("notes.csv")[rows]), **LEARNED)
    assert not report.strata and len(report.warnings) == 1


def test_answers_that_were_merged_into_the_corpus_are_weighted_too():
    drawn = {row["id"] for row in read(draw())}
    rows = [row | {"label": row["truth"] * (row["id"] in drawn)} for row in read("notes.csv")]
    exact = scored(reviewed("sheet.csv")).prevalence["fever"].value
    assert scored(rows).prevalence["fever"].value == pytest.approx(exact)
    assert "no random share" in semclf.compare("done.csv", **LEARNED).warnings[1]
