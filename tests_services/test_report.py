import pytest

import semclf


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    grid = {"classifiers": "logistic,rules:infection", "levels": "both", "by": "sex"}
    path = tmp_path_factory.mktemp("report") / "report.html"
    semclf.compare("demo:triage", label="infection", split="split", **grid).save(path)
    return path.read_text("utf-8")


@pytest.mark.parametrize("width", [390, 768, 1366])
def test_a_verdict_can_be_read_at_any_width(page, report, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.set_content(report)
    verdicts = [
        each.bounding_box() for each in page.locator("#best ~ .card small", has_text="best system").all()
    ]
    assert verdicts and all(box["width"] > 140 and box["height"] < 110 for box in verdicts)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
