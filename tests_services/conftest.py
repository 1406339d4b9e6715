"""The browser tests need Chromium and Firefox on the PATH."""

import os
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

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def serve():
    @contextmanager
    def serve(*arguments, port=0, token=""):
        command = [sys.executable, "-m", "semclf", "serve", "--port", str(port), *arguments]
        environment = os.environ | {"SEMCLF_TOKEN": token}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
            try:
                url, port, token = re.search(
                    r"(http://[^/]+:(\d+)).*=(\S+)", process.stdout.readline()
                ).groups()
                headers = {"Authorization": f"Bearer {token}"}
                yield SimpleNamespace(url=url, port=port, token=token, headers=headers, process=process)
            finally:
                process.terminate()

    return serve


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(request, playwright):
    """Chromium, unless a test names browsers for it."""
    if getattr(request, "param", None) == "firefox":
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        launched = playwright.firefox.launch(channel="moz-firefox", executable_path=program)
    else:
        launched = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    yield launched
    launched.close()


@pytest.fixture
def new_tab(browser):
    """A tab fails the test on a script's error, a breach of the content policy, or a request to elsewhere."""
    faults = []

    def new_tab():
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console",
            lambda line: re.search("Content.Security.Policy", line.text) and faults.append(line.text),
        )
        page.on(
            "request", lambda sent: re.match("http://127.0.0.1:|data:", sent.url) or faults.append(sent.url)
        )
        return page

    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield new_tab
    assert faults == []


@pytest.fixture
def page(new_tab):
    return new_tab()


@pytest.fixture(scope="session")
def rules():
    return "# The author's own words.\n" + (shipped("rules") / "smoking.yaml").read_text("utf-8")


@pytest.fixture(scope="session")
def path(tmp_path_factory, rules):
    (path := tmp_path_factory.mktemp("rules") / "mine.yaml").write_text(rules, "utf-8")
    return path


@pytest.fixture(scope="session")
def server(serve, path):
    model = path.with_name("infection.model")
    semclf.train("demo:triage", label="infection", features="words+lda:8", classifier="logistic").save(model)
    (other := path.with_name("other.yaml")).write_text(path.read_text("utf-8"), "utf-8")
    served = ["--rules", path, "--rules", "alcohol", "--rules", other, "--time-limit", "6"]
    with serve("demo:smoking", "--label", "label", "--model", model, *served) as server:
        yield server


@pytest.fixture
def open_bench(new_tab, server, path, rules):
    path.write_text(rules, "utf-8")

    def open_bench():
        page = new_tab()
        page.goto(f"{server.url}/workbench?token={server.token}")
        expect(page.locator("#scores")).to_contain_text("Macro F1")
        return page

    return open_bench


@pytest.fixture
def bench(open_bench):
    return open_bench()
