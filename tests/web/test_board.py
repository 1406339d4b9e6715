from datetime import date, time

import pytest
from msgspec.structs import replace

import semclf
from semclf.errors import SemclfError, StaleError
from semclf.notes import Note
from semclf.web import board
from semclf.web.offer import Offer

SEPTIC, SPRAIN = "FEVER, CONFUSION. shaking chills, cloudy urine.", "ANKLE INJURY. twisted it at soccer."


@pytest.fixture
def ward(serving, model):
    with serving(Offer(model=("infection", model))) as client:
        yield client


def order(ward):
    return [patient["id"] for patient in ward.get("/api/patients").json()["patients"]]


def test_patients_arrive_change_and_leave(ward, model):
    first = ward.put("/api/patients/bed 1/a", json={"text": SPRAIN}).json()
    ward.put("/api/patients/2", json={"text": "Cough for a week."})
    assert order(ward) == ["2", "bed 1/a"]
    worse = ward.put("/api/patients/bed 1/a", json={"text": SEPTIC}).json()
    assert worse["risk"] == model.classify(SEPTIC).scores["1"]
    assert (worse["previous"], worse["arrived"]) == (first["risk"], first["arrived"])
    assert order(ward) == ["bed 1/a", "2"]
    assert [ward.delete("/api/patients/2").status_code for _ in range(2)] == [200, 404]
    assert order(ward) == ["bed 1/a"]
    assert ward.get("/api/patients/2").status_code == 404
    assert ward.put("/api/patients/2", json={"id": 3, "text": SEPTIC}).status_code == 422
    assert "`id`" in ward.put("/api/patients/", json={"text": SEPTIC}).json()["detail"]


@pytest.mark.parametrize(("text", "sign"), [(SEPTIC, 1), (SPRAIN, -1)])
def test_drivers_speak_of_the_risk_whichever_label_won(ward, text, sign):
    ward.put("/api/patients/1", json={"text": text})
    chart = ward.get("/api/patients/1").json()
    assert sum(driver["weight"] for driver in chart["drivers"]) * sign > 0
    placed = [driver for driver in chart["drivers"] if "start" in driver]
    assert placed and all(text[each["start"] : each["end"]] == each["text"] for each in placed)
    assert chart["note"]["findings"] and chart["topics"][0]["words"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" ", "empty"), ("a" * 100_001, "100,000"), ("zzzz qqqq", "knows none")],
    ids=["empty", "long", "unknown"],
)
def test_a_patient_without_a_score_comes_first_and_keeps_no_old_one(ward, text, cause):
    for id in "12":
        ward.put(f"/api/patients/{id}", json={"text": SEPTIC})
    refusal = ward.put("/api/patients/2", json={"text": text})
    assert refusal.status_code == 422 and cause in refusal.json()["detail"]
    assert order(ward) == ["2", "1"]
    assert ward.get("/api/patients/2").json()["patient"]["risk"] is None


def test_the_board_names_its_outcome(ward):
    assert ward.get("/api/patients").json()["outcome"] == "infection = 1"


def test_a_model_that_needs_a_column_says_so():
    model = semclf.train("demo:triage", label="icu", features="words+columns:age", classifier="logistic")
    ward = board.Board(model, "1")
    assert "'age'" in ward.put(Note("1", SEPTIC)).error
    assert ward.chart("1").drivers == ward.chart("1").topics == []
    assert ward.put(Note("1", SEPTIC, metadata={"age": 90})).risk > 0


def test_a_full_board_still_takes_updates(ward, monkeypatch):
    monkeypatch.setattr(board, "PATIENTS", 1)
    assert [ward.put(f"/api/patients/{id}", json={"text": SPRAIN}).status_code for id in "121"] == [
        200,
        422,
        200,
    ]


def test_the_label_of_the_risk_is_never_guessed():
    model = (
        "m",
        semclf.train(
            [SEPTIC, SPRAIN, SEPTIC + " x", SPRAIN + " y"], ["ward", "home"] * 2, classifier="logistic"
        ),
    )
    assert Offer(model=model).board is None
    assert Offer(model=model, rank="ward").board.label == "ward"
    with pytest.raises(SemclfError, match="home, ward"):
        Offer(model=model, rank="icu")
    with pytest.raises(SemclfError, match="--rank"):
        Offer(model=model, patients=[Note("1", SEPTIC)])


def test_the_board_shows_the_notes_time_and_keeps_the_newer_note(model):
    ward = board.Board(model, "1")
    noon = Note("a", "Fever and cough.", date(2024, 1, 8), time=time(12))
    assert ward.put(noon).arrived == "2024-01-08T12:00:00"
    for older in replace(noon, time=time(11, 59)), replace(noon, date=date(2024, 1, 7), time=None):
        with pytest.raises(StaleError):
            ward.put(replace(older, text="Ankle injury."))
    assert ward.ranking()[0].opening == noon.text
    later = ward.put(replace(noon, date=date(2024, 1, 9), time=None))
    assert (later.arrived, later.updated) == ("2024-01-08T12:00:00", "2024-01-09")
    assert ward.put(Note("b", "Fever.")).arrived is None


def test_the_documented_examples_serve_a_model_with_columns(serving):
    model = semclf.train("demo:triage", label="icu", features="words+columns:age:sex", classifier="logistic")
    with serving(Offer(model=("icu", model))) as client:
        paths = client.get("/openapi.json").json()["paths"]
        for method, path in ("post", "/api/classify"), ("put", "/api/patients/{id}"):
            for example in paths[path][method]["requestBody"]["content"]["application/json"][
                "examples"
            ].values():
                answer = client.request(method, path.format(id="a"), json=example["value"])
                assert answer.status_code == 200 and '"error":"' not in answer.text, answer.text
        assert "'age', 'sex'" in client.post("/api/classify", json={"text": "Fever."}).json()["detail"]
