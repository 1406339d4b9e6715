import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semclf.cli import run
from semclf.files import shipped
from semclf.web.offer import Offer

NOTES = [json.loads(line) for line in (shipped("corpora") / "smoking.jsonl").read_text("utf-8").splitlines()]
BATCH = [{key: value for key, value in note.items() if key != "label"} for note in NOTES]


@pytest.mark.parametrize("name", [None, "mine", "comorbidities", "infection"])
def test_answers_are_those_of_the_command_line(client, name, model, rule_path, tmp_path):
    notes, out, saved = tmp_path / "in.json", tmp_path / "out.json", tmp_path / "model"
    notes.write_text(json.dumps(BATCH))
    model.save(saved)
    chosen = {"mine": ["--rules", rule_path], "infection": ["--model", saved]}.get(name, ["--rules", name])
    assert run([*(["classify", "--explain", *chosen] if name else ["extract"]), notes, "-o", out]) == 0
    path, options = ("/api/classify", {"classifier": name, "explain": True}) if name else ("/api/extract", {})
    expected = json.loads(out.read_text("utf-8"))
    assert client.post(path, json={"notes": BATCH, **options}).json() == {"results": expected}
    alone = client.post(path, json=BATCH[1] | options).json()
    assert alone.pop("scores", {}) == pytest.approx(expected[1].pop("scores", {}))
    assert alone == expected[1]


def test_topics_come_with_their_words(client):
    notes = [{"text": "Fever, cough and green sputum."}, {"text": "zzz"}]
    known, unknown = client.post("/api/topics", json={"notes": notes}).json()["results"]
    assert {"cough", "fever"} & known["topics"][0]["words"].keys()
    assert known["topics"][0]["share"] > known["topics"][1]["share"]
    assert unknown == {"id": "2", "topics": []}


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"text": "cut sh', 400, "not JSON"),
        (b'{"text": "caf\xe9"}', 400, "UTF-8"),
        (b'{"text": "\\ud83d"}', 400, "not JSON"),
        (b"[]", 422, "Expected `object`"),
        (b'{"classifier": "mine"}', 422, '{"text": ...}'),
        (b'{"classifier": "mine", "text": "a", "notes": []}', 422, "or a batch"),
        (b'{"txt": "a"}', 422, "unknown field `txt`"),
        (b'{"text": 7}', 422, "$.text"),
        (b'{"notes": [{"text": "a"}, {}]}', 422, "$.notes[1]"),
        (b'{"text": "a", "date": "1/2/2024"}', 422, "$.date"),
        (b'{"text": "a", "level": "word"}', 422, "$.level"),
        (b'{"text": "a"}', 422, "mine, comorbidities, infection"),
        (b'{"text": "a", "classifier": "mien"}', 404, "Did you mean 'mine'"),
        (b'{"text": "a", "classifier": "../smoking.yaml"}', 404, "Unknown classifier"),
        (b'{"notes": [%b]}' % b",".join([b'{"text": ""}'] * 1001), 422, "<= 1000"),
        (
            b'{"classifier": "mine", "text": "", "metadata": {"a": %b%b}}' % (b"[" * 200, b"]" * 200),
            422,
            "nested",
        ),
        (b'{"text": "", "metadata": {"a": %b}}' % (b"[" * 100_000), 422, "nested"),
        (b" " * 5_000_001, 413, "5,000,000 bytes"),
        ([b" " * 1_000_000] * 6, 413, "5,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_its_cause(client, body, status, cause):
    response = client.post("/api/classify", content=body if isinstance(body, bytes) else iter(body))
    assert response.status_code == status
    assert cause in response.json()["detail"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(), lambda v: st.lists(v, max_size=2)
)


@given(
    st.fixed_dictionaries(
        {"text": st.text()}, optional={"id": VALUES, "metadata": st.dictionaries(st.text(), VALUES)}
    )
)
def test_any_note_is_answered_or_refused(server, body):
    response = server.post("/api/extract", json=body)
    assert response.status_code == 422 or response.json()["text"] == body["text"]


def test_a_failing_rule_rejects_its_note_and_no_other(client, rule_path):
    rule_path.write_text(
        "labels: [a, b]\ndefault: b\nrules: [{id: n, label: a, when: 'xs:integer(/note/text)'}]"
    )
    notes = [{"text": "Mrs Okafor"}, {"text": "7"}]
    failed, passed = client.post("/api/classify", json={"classifier": "mine", "notes": notes}).json()[
        "results"
    ]
    assert (failed.keys(), passed["label"]) == ({"id", "error"}, "a")
    alone = client.post("/api/classify", json={"classifier": "mine", **notes[0]})
    assert (alone.status_code, alone.json()["detail"]) == (422, failed["error"])
    assert "Okafor" not in alone.text


def test_the_api_follows_the_files_on_disk(serving, tmp_path):
    main, part = tmp_path / "main.yaml", tmp_path / "_part.yaml"
    main.write_text("include: _part.yaml\nrules: [{id: any, label: a, when: //problem}]")
    part.write_text("labels: [a, b, cc]\ndefault: b")
    with serving(Offer([str(main)])) as client:
        assert client.post("/api/classify", json={"text": ""}).json()["label"] == "b"
        part.write_text("labels: [a, b, cc]\ndefault: cc")
        assert client.post("/api/classify", json={"text": ""}).json()["label"] == "cc"
        part.unlink()
        assert "_part.yaml" in client.post("/api/classify", json={"text": ""}).json()["detail"]
        assert "--model" in client.post("/api/topics", json={"text": ""}).json()["detail"]
        assert "--model" in client.put("/api/patients/7", json={"text": ""}).json()["detail"]


def test_clients_at_once_get_their_own_answers(client):
    def ask(n):
        note = BATCH[n % len(BATCH)]
        body = {
            **note,
            "text": note["text"] * (1 if n % 3 else 60),
            "classifier": ["mine", "infection"][n % 2],
        }
        return client.post("/api/classify", json=body).json()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(60))) == list(map(ask, range(60)))


def test_the_openapi_document_describes_what_is_sent(client):
    from jsonschema import validate

    document = client.get("/openapi.json").json()
    assert (
        set(re.findall(r"#/components/schemas/([\w.]+)", json.dumps(document)))
        <= document["components"]["schemas"].keys()
    )
    for path in "/api/extract", "/api/classify", "/api/topics":
        described = document["paths"][path]["post"]
        request, answer = (
            part["content"]["application/json"]
            for part in (described["requestBody"], described["responses"]["200"])
        )
        for example in request["examples"].values():
            validate(example["value"], request["schema"] | {"components": document["components"]})
            validate(
                client.post(path, json=example["value"]).json(),
                answer["schema"] | {"components": document["components"]},
            )


def test_html_is_converted(client):
    note = client.post("/api/extract", json={"text": "<p>Denies&nbsp;fever.</p>"}).json()
    assert (note["text"], note["findings"][0]["certainty"]) == ("Denies fever.", "no")
    deep = client.post("/api/extract", json={"text": "<div>" * 300})
    assert (deep.status_code, "nested deeper" in deep.text) == (422, True)
