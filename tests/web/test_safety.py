import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from semclf.web.offer import Offer
from semclf.web.services import NoteService

NO_TOKEN = {"Authorization": ""}
GUARDED = [
    *(("GET", path) for path in ["/", "/workbench", "/board", "/docs", "/openapi.json", "/static/common.js"]),
    *(
        ("GET", f"/api/{path}")
        for path in ["about", "patients", "patients/1", "workbench", "workbench/notes/0"]
    ),
    *(("POST", f"/api/{path}") for path in ["extract", "classify", "topics", "workbench/inspect"]),
    ("PUT", "/api/workbench/file"),
    ("PUT", "/api/patients/1"),
    ("DELETE", "/api/patients/1"),
]


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer another-token-for-tests", "Bearer é".encode()])
def test_only_the_health_check_is_open(client, header):
    headers = {"Authorization": header}
    assert {client.request(*each, headers=headers).status_code for each in GUARDED} == {401}
    assert client.get("/board?token=é", headers=headers).status_code == 401
    assert client.get("/health", headers=headers).json() == {"status": "ok"}


def test_the_cookie_opens_pages_but_gives_no_data(client):
    opened = client.get(f"/?token={client.token}", headers=NO_TOKEN)
    assert "Workbench" in opened.text
    assert "default-src 'self'" in opened.headers["content-security-policy"]
    assert opened.headers["cache-control"] == "no-store"
    (cookie,) = client.cookies.values()
    for method, path in GUARDED:
        status = client.request(method, path, headers=NO_TOKEN).status_code
        assert status == (401 if path.startswith("/api/") else 200)
    assert client.get("/api/about", headers={"Authorization": f"Bearer {cookie}"}).status_code == 401


@pytest.mark.parametrize(
    ("header", "allowed", "refused"),
    [
        (
            "Host",
            ["localhost:9000", "LOCALHOST", "[::1]:8642", "ward.test"],
            ["", "other.test", "localhost.other.test", "127.0.0.1@other.test", "localhost:1/x"],
        ),
        (
            "Origin",
            ["http://127.0.0.1:8642"],
            ["null", "http://other.test", "http://127.0.0.1:8643", "http://127.0.0.1:8642.other.test"],
        ),
    ],
)
def test_host_and_origin_are_checked(client, header, allowed, refused):
    for value in allowed + refused:
        response = client.post("/api/extract", json={"text": ""}, headers={header: value})
        assert response.status_code == (200 if value in allowed else 403), value
        assert value in allowed or header in response.json()["detail"]


def test_a_fault_of_ours_does_not_quote_the_note(client, monkeypatch, caplog):
    monkeypatch.setattr(NoteService, "extract", lambda _, notes: int(notes[0].text))
    response = client.post("/api/extract", json={"text": "Mrs Okafor"})
    assert response.status_code == 500
    assert "ValueError" in caplog.text
    assert "Okafor" not in caplog.text + response.text


def test_a_runaway_rule_is_stopped_while_the_server_answers(serving, tmp_path):
    path = tmp_path / "slow.yaml"
    path.write_text(
        "labels: [a, b]\ndefault: b\nrules:\n- {id: r, label: a, when: \"matches(/note/text, '^(a+)+$')\"}"
    )
    endless, draft = {"text": "a" * 60 + "!"}, {"file": "slow.yaml", "text": path.read_text()}
    with serving(Offer([str(path)]), time_limit=1.5) as client, ThreadPoolExecutor(2) as pool:
        stuck = [
            pool.submit(client.post, "/api/classify", json=endless),
            pool.submit(client.post, "/api/workbench/inspect", json=draft | {"note": endless}),
        ]
        time.sleep(0.5)
        assert client.get("/health").is_success
        assert client.post("/api/extract", json={"text": "Fever."}).json()["findings"]
        assert not any(request.done() for request in stuck)
        for request in stuck:
            assert request.result().status_code == 422
            assert "limit of 1.5 s" in request.result().json()["detail"]
        assert client.post("/api/classify", json={"text": "aaa"}).json()["label"] == "a"
        inspected = client.post("/api/workbench/inspect", json=draft | {"note": {"text": "aaa"}})
        assert inspected.json()["decision"]["label"] == "a"
