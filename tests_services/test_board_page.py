"""The triage board and the API's page, in a browser."""

from html import escape

import pytest
from playwright.sync_api import expect

MARKUP = "<b id=bold>x</b><img src=/none>"


def test_the_board_follows_arrivals_changes_and_discharges(page, server):
    def send(method, id, text=None):
        url = f"{server.url}/api/patients/{id}"
        page.request.fetch(url, method=method, headers=server.headers, data=text and {"text": text})

    page.goto(f"{server.url}/board?token={server.token}")
    expect(page.locator("#patients")).to_contain_text("Nobody is here")
    expect(page.get_by_text("A research aid")).to_be_visible()
    ids, chart = page.locator("#patients .id"), page.locator("#chart")
    send("PUT", "a", f"<p>ANKLE INJURY. twisted it at soccer. {escape(MARKUP)}</p>")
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


def test_the_demo_board_says_when_its_server_has_gone_and_come_back(page, serve):
    with serve("--demo") as demo:
        page.goto(f"{demo.url}/board?token={demo.token}")
        expect(page.locator("#patients .id")).to_have_count(24)
        expect(page.locator("#chart")).to_contain_text("Most probable topics")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    with serve("--demo", port=demo.port) as again:
        expect(page.get_by_role("alert")).to_contain_text("new token")
        expect(page.get_by_role("alert")).to_contain_text("has been reset")
        page.goto(f"{demo.url}/board?token={demo.token}")
        expect(page.locator("body")).to_contain_text("open the address that it printed")
        page.goto(f"{again.url}/board?token={again.token}")
        expect(page.locator("#reset")).to_contain_text("the board was reset")


def test_the_api_docs_work_offline(page, server):
    page.goto(f"{server.url}/docs?token={server.token}")
    page.click('[data-path="/api/extract"]')
    page.click("button.execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"problem": "fever"')


@pytest.mark.parametrize("width", [390, 768])
def test_a_narrow_board_shows_each_note_and_its_time(page, server, width):
    note = {"text": "Fever and productive cough for a week.", "date": "2024-01-08", "time": "14:05:00"}
    page.request.put(f"{server.url}/api/patients/narrow", headers=server.headers, data=note)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{server.url}/board?token={server.token}")
    row = page.locator("#patients tr", has_text="narrow")
    expect(row).to_contain_text("2024-01-08 14:05")
    assert row.locator(".opening").bounding_box()["width"] > 300
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.request.delete(f"{server.url}/api/patients/narrow", headers=server.headers)
