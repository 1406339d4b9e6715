from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

import semclf
from semclf import read_notes
from semclf.files import shipped
from semclf.web.app import create_app
from semclf.web.offer import Offer

TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serving(offer, **options):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        with TestClient(
            create_app(offer, TOKEN, **options), "http://127.0.0.1:8642", headers=headers
        ) as client:
            client.token = TOKEN
            yield client

    return serving


@pytest.fixture(scope="session")
def model():
    features = "words+lda:8"
    return semclf.train(
        "demo:triage", label="infection", split="split", features=features, classifier="logistic"
    )


@pytest.fixture(scope="session")
def rule_path(tmp_path_factory):
    return tmp_path_factory.mktemp("rules") / "mine.yaml"


@pytest.fixture
def text(rule_path):
    """The served rule file, as good as new."""
    text = "# The author's own words.\n" + (shipped("rules") / "smoking.yaml").read_text("utf-8")
    rule_path.write_text(text, "utf-8")
    return text


@pytest.fixture(scope="session")
def server(serving, model, rule_path):
    rule_path.write_text("")
    rules, notes = [str(rule_path), "comorbidities"], read_notes("demo:smoking")
    with serving(
        Offer(rules, ("infection", model), notes=notes, label="label"), hosts=["ward.test"]
    ) as client:
        yield client


@pytest.fixture
def client(server, text):
    server.cookies.clear()
    return server
