"""The pages that have a form or a script, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support import ROWS, run, run_json, serving

MARKUP = (
    '</textarea><script>alert(1)</script><img src=x onerror="alert(2)"> & {{title}} Secret cure'
)


@pytest.fixture(scope="module")
def server(model):
    with serving(model("default")) as running:
        yield running


def test_typing_and_submitting_by_keyboard_gives_the_verdict(server, tab):
    title, body = "Secret miracle cure", "\nDoctors\thide it!"
    tab.goto(server.url)
    expect(tab.get_by_label("title")).to_be_focused()
    tab.keyboard.type(title)
    tab.get_by_label("text", exact=True).fill(body)
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.locator("#verdict h2")).to_contain_text("fake")
    chance = server.predict({"text": {"title": title, "text": body}})[0]["probabilities"]["fake"]
    shown = float(re.search(r"[\d.]+", tab.locator(".chosen .number").inner_text())[0])
    assert shown == pytest.approx(100 * chance, abs=0.11)
    expect(tab.locator(".passage mark").first).to_be_visible()
    assert tab.get_by_label("text", exact=True).input_value() == body
    expect(tab.locator("body")).to_contain_text(re.compile("style, not.*240 texts.*right on", re.S))


def test_markup_is_shown_and_not_run(server, tab):
    tab.goto(server.url)
    tab.get_by_label("text", exact=True).fill(MARKUP)
    tab.get_by_role("button", name="Judge").click()
    expect(tab.locator(".passage")).to_have_text(MARKUP)
    expect(tab.locator(".warning")).to_contain_text("new to the model")
    with tab.expect_popup() as opened:
        tab.get_by_role("button", name="gates").click()
    expect(opened.value.locator("#text")).to_contain_text("< script > alert")
    assert tab.locator("img").count() + opened.value.locator("img").count() == 0


def test_the_form_works_on_a_phone_without_javascript_for_a_long_article(server, browser):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 700})
    page.goto(server.url)
    page.get_by_role("button", name="Judge").click()
    expect(page.locator("#verdict h2")).to_have_text("Can't tell")
    page.get_by_label("text", exact=True).fill(f"{ROWS[0]['text']} " * 600 + "w" * 300)
    page.get_by_role("button", name="Judge").click()
    expect(page.locator("#verdict h2")).to_contain_text(ROWS[0]["label"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


def test_the_gate_page_shows_the_exported_values_at_2000_tokens(model, tab, tmp_path):
    flags = ["--input", "secret council budget miracle " * 500]
    small = model("bilstm", "--set=lstm1.hidden=20")
    layer = run_json("inspect", small, *flags, "-o", tmp_path / "gates.html")[0]["layers"][1]
    tab.goto(f"file://{tmp_path}/gates.html")
    tab.get_by_label("Layer").select_option("1")
    strongest = sorted(range(20), key=lambda unit: -abs(layer["effect"][unit]))
    assert tab.locator("#ranking button").all_inner_texts() == [*map(str, strongest)]

    word = tab.locator("#text span").nth(1999)
    colour = word.get_attribute("style")
    tab.locator("#ranking button").nth(7).click()
    assert word.get_attribute("style") != colour
    word.click()
    assert tab.evaluate("document.querySelector('#map').scrollLeft") > 30_000
    readout = dict(re.findall(r" ([ifgoch]) (-?[\d.]+)", tab.locator("#readout").inner_text()))
    assert len(readout) == 6
    for name, value in readout.items():
        assert float(value) == pytest.approx(layer[name][1999][strongest[7]], abs=2e-3)

    tab.locator("canvas").click(position={"x": 200, "y": 161 + 12 * 3 + 5})
    expect(tab.locator("#text-title")).to_contain_text(f"unit {strongest[3]}")


def test_the_page_of_units_keeps_passages_as_text(model, tab, tmp_path):
    (tmp_path / "rows.txt").write_text(MARKUP)
    run("inspect", model("default"), tmp_path / "rows.txt", "-o", tmp_path / "units.html")
    tab.goto(f"file://{tmp_path}/units.html")
    assert tab.locator("details mark").count() == 2 * 96
    assert tab.locator("details img, details script").count() == 0
