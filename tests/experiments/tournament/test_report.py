"""The report in a browser, and users' text wherever it is shown."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from experiments.tournament import print_results
from experiments.tournament.output.report import Axis
from experiments.tournament.statistics.bootstrap import Estimate
from tests.experiments.tournament.runs import rows, run

NAME = '=1+1,"<img src=x onerror=alert(1)>[bold]\x1b[2J'
SHOWN = NAME.replace("\x1b", "\\x1b")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    def hostile(seat):
        raise RuntimeError(f"</pre><script>alert(1)</script>{NAME}")

    hostile.__name__ = NAME
    return run(tmp_path_factory.mktemp("report"), [hostile, "random", "random"], deals=40)


@pytest.fixture(scope="module")
def page(results):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content((results.folder / "report.html").read_text(encoding="utf-8"))
        yield page


def test_the_page_needs_no_other_file_and_shows_text_as_text(page):
    assert page.locator("script, img, link, [src], [href]").count() == 0
    assert page.locator("#ratings tbody th").last.inner_text() == SHOWN
    assert page.locator("pre").inner_text().endswith(f"</pre><script>alert(1)</script>{SHOWN}")


def test_the_plot_puts_ratings_and_intervals_where_its_axis_says(page, results):
    def middle(element):
        box = element.bounding_box()
        return box["x"] + box["width"] / 2

    first, *_, last = (
        (float(tick.inner_text()), middle(tick)) for tick in page.locator(".tick").all()
    )
    elo_a_pixel = (last[0] - first[0]) / (last[1] - first[1])
    *plotted, hopeless = page.locator("#ratings tbody tr").all()
    assert hopeless.locator(".beyond.left").inner_text() == "off the scale"
    assert hopeless.locator(".dot").count() == 0
    for row, standing in zip(plotted, results.standings[:-1], strict=True):
        if standing.bot == results.anchor:
            continue
        bar = row.locator(".interval").bounding_box()
        drawn = middle(row.locator(".dot")), bar["x"], bar["x"] + bar["width"]
        read = [first[0] + (x - first[1]) * elo_a_pixel for x in drawn]
        assert read == pytest.approx(standing.rating, abs=2 * elo_a_pixel)


@pytest.mark.parametrize(
    ("ratings", "ticks"),
    [
        ([90, 70, 0, -1060], (-50, 150)),
        ([90, 70, 0, -600, -2500], (-50, 150)),
        ([1500, 70, 0, -30], (-50, 100)),
        ([90, 70, 0, -200], (-300, 200)),  # weak, not hopeless
        ([900, 600, 300, 0], (-200, 1000)),
        ([0, -1060], (-1200, 200)),
    ],
)
def test_only_a_bot_that_would_squeeze_the_others_is_left_off_the_axis(ratings, ticks):
    axis = Axis.of([Estimate(rating, rating - 20, rating + 20) for rating in ratings])
    assert (axis.ticks[0], axis.ticks[-1]) == ticks


def test_the_page_shows_pairs_and_seats(page):
    assert page.locator("#pairs tbody tr").last.locator("b").all_inner_texts() == ["0.0%"] * 2
    assert page.locator("#pairs b", has_text="≈").count() == 2
    assert "cannot be told apart" in page.locator("#verdicts").inner_text()
    assert page.locator("#seats td").count() == 4 * 2


def test_a_phone_need_not_scroll_the_page_sideways(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_terminal_is_shown_text_and_the_first_traceback_with_its_seed(results, capsys):
    print_results(results)
    printed = capsys.readouterr().out
    seed = rows(results.folder / "games.csv")[0]["seed"]

    assert "\x1b" not in printed
    assert f"{SHOWN} raised an exception, and forfeited game 0 (seed {seed}, seat 0)" in printed
    assert printed.count("Traceback") == 1


@pytest.mark.parametrize("name", ["games.csv", "ratings.csv", "pairs.csv"])
def test_a_spreadsheet_is_given_no_formula(results, name):
    bots = {row["bot"] for row in rows(results.folder / name)}
    assert bots == {f"'{SHOWN}", "random-v0", "random-v0 (2)"}
