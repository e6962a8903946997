"""The replay page, in headless Chromium."""

import io
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import kungfoodenv
from cardtable.render.raster import paint
from cardtable.render.screen import as_picture
from cardtable.render.shapes import HEIGHT, WIDTH
from experiments.replay import Excerpt, write_page
from tests.kabooenv.table import Kaboo
from tests.watching import ODD_NAMES, moments, odd_deck, random_game


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of a record. It must raise no error and ask for no other file."""
    page, file, troubles = browser.new_page(), tmp_path / "game.html", []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.url == file.as_uri() or troubles.append(request.url))

    def open_page(record, seat=None):
        write_page(Excerpt(record), file, seat)
        page.goto(file.as_uri())
        page.wait_for_selector("#table g", state="attached")
        return page

    yield open_page
    page.close()
    assert troubles == []


@pytest.fixture
def kaboo():
    game = Kaboo("AS 2S 3S 4S", "5H 6H 7H 8H", pile="TD").play("draw slot:0:0 pass pass take")
    return game.env.record(["Ann", "Bo"])


def test_keys_buttons_and_the_log_step_back_and_forth(show, kaboo):
    page = show(kaboo)
    for key, step in [
        ("ArrowLeft", 0),
        ("ArrowRight", 1),
        ("ArrowDown", 2),
        ("ArrowDown", 5),
        ("ArrowRight", 5),
        ("ArrowLeft", 4),
        ("ArrowUp", 2),
        ("Home", 0),
        ("End", 5),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#step")).to_have_text(f"step {step} of 5")
    page.click("#back")
    expect(page.locator("#table")).to_contain_text("Ann did not tap.")
    page.locator("#log li").nth(2).click()
    expect(page.locator("#table")).to_contain_text("Ann put 10♦ in A0")


def test_space_plays_to_the_end_and_stops(show, kaboo):
    page = show(kaboo)
    page.clock.install()
    page.keyboard.press("Space")
    expect(page.locator("#run")).to_have_text("Pause")
    page.clock.run_for(20_000)
    expect(page.locator("#step")).to_have_text("step 5 of 5")
    expect(page.locator("#run")).to_have_text("Play")


def test_a_view_shows_only_what_its_seat_knew(show, kaboo):
    page = show(kaboo, seat=1)
    page.keyboard.press("ArrowRight")
    for key, view, drawn in [
        ("Shift", "Bo's", "a card"),
        ("v", "referee's", "10♦"),
        ("a", "Ann's", "10♦"),
        ("b", "Bo's", "a card"),
        ("r", "referee's", "10♦"),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#table")).to_contain_text(f"{view} view")
        expect(page.locator("#log [aria-current]")).to_have_text(f"Ann drew {drawn}.")
        assert ("10" in page.locator("#table text").all_text_contents()) == (drawn == "10♦")
    page.get_by_role("button", name="A Ann").click()
    expect(page.locator("#table")).to_contain_text("Ann's view")


def test_names_and_replies_stay_text(show):
    env = random_game(kungfoodenv, num_players=3, max_turns=4, deck_file=odd_deck())
    record = env.record(["<img src=x>", *ODD_NAMES[:2]])
    page = show(replace(record, replies={1: ["</script><img src=y>"]}))
    expect(page.locator("#log li").nth(1)).to_contain_text("replied: </script><img src=y>")
    page.keyboard.press("End")
    expect(page.locator("#views button").nth(1)).to_have_text("A <img src=x>")
    expect(page.locator("#table")).to_contain_text("<img src=x>")
    expect(page.locator("#log")).to_contain_text("started with </script><img")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_page_paints_what_pillow_does(show):
    record = random_game(kungfoodenv, steps=30, num_players=3).record()
    page = show(record, seat=0)
    page.keyboard.press("End")
    pin = f"position: fixed; left: 0; top: 0; width: {WIDTH}px; height: {HEIGHT}px; z-index: 1"
    page.locator("#table").evaluate("(table, style) => table.style = style", pin)
    shot = Image.open(io.BytesIO(page.locator("#table").screenshot())).convert("RGB")
    painted = paint(as_picture(moments(record, 0)[-1]))
    assert np.abs(np.array(shot.reduce(4), int) - painted.reduce(4)).mean() < 1.5
