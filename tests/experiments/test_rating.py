import math
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy
from playwright.sync_api import sync_playwright

import agents
import kabooenv
import kungfoodenv
from agents.registry import weights_path
from agents.text_bot import TextBot
from experiments.cli import main
from experiments.rating import Ratings, baselines, rate, run
from experiments.rating.curves import Curve, band, read_curves
from experiments.rating.output import latex, markdown
from experiments.rating.results import Entry, estimate_sum
from experiments.tournament.lineups import choose_lineups, gauntlet_lineups
from experiments.tournament.statistics.bootstrap import Bootstrap
from tests.experiments.tournament.runs import rows
from tools.intervals import Seeds, seeds_coverage, tally_of

KABOO = kabooenv.Rules(num_players=2)
NAME = "=a_b|<img>&%$\\"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(baselines, "KEPT_GAMES", 600)


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


def expected_wins(lineups, strength):
    """Of many deals, each exactly as expected. `strength(bots)` is that of the first at a table."""
    seatings = np.concatenate(lineups)
    form = [[strength(np.roll(bots, -seat)) for seat in range(len(bots))] for bots in seatings]
    return np.broadcast_to(form / np.sum(form, axis=1, keepdims=True), (1000, *seatings.shape))


def rated(groups, deals=400):
    """Seeds of the given ratings, on one baseline's scale."""
    truth = np.array([*np.concatenate(list(groups.values())), 0])
    lineups = gauntlet_lineups(len(truth) - 1, 1, 2)
    wins = expected_wins(lineups, lambda bots: 10 ** (truth[bots[0]] / 400))[:deals]
    entries = [Entry(name, seeds, True) for name, seeds in groups.items()]
    scale = baselines.Baselines("", {}, ["zero"], [0.0], [[0.0]], 0)
    return Ratings(entries, tally_of(wins, lineups), scale, Path())


# At four seats, the gauntlet holds every pair of opponents, but not every three.
@pytest.mark.parametrize(("seats", "slack"), [(2, 0.5), (3, 0.5), (4, 6)])
def test_a_copy_of_a_baseline_gets_its_rating_though_ratings_are_not_transitive(seats, slack):
    def strength(bots):  # each preys on the next
        own, *others = bots % 3
        return 1.5**own * (1 + others.count((own + 1) % 3) / len(others))

    gauntlet = gauntlet_lineups(3, 3, seats)
    among = choose_lineups(3, 2) if seats == 2 else gauntlet
    scale = baselines.fit(tally_of(expected_wins(among, strength), among), ["a", "b", "c"])
    entries = [Entry(name, [name], False) for name in "xyz"]
    ratings = Ratings(entries, tally_of(expected_wins(gauntlet, strength), gauntlet), scale, Path())
    assert [bot.rating.value for bot in ratings.values()] == pytest.approx(scale.ratings, abs=slack)


@pytest.mark.parametrize("rules", [KABOO, kungfoodenv.Rules(num_players=4)], ids=["two", "four"])
def test_a_shipped_baseline_lands_on_its_published_rating(rules):
    ratings = rate(rules, ["heuristic@plain", "ppo"], precision=20)
    assert not Path("runs/baselines").exists()
    for name, bot in ratings.items():
        assert bot.rating.low < ratings.baselines.estimates[name].value < bot.rating.high
        assert bot.rating.value - 20 <= bot.rating.low < bot.rating.high <= bot.rating.value + 20
    assert ratings["ppo"] is ratings["ppo-v1"]
    assert ratings.compare("ppo", "heuristic").lead == pytest.approx(ratings["ppo"].rating)


def test_the_doubt_about_the_baselines_is_in_the_interval():
    lineups = gauntlet_lineups(1, 2, 2)
    scale = baselines.Baselines("", {}, ["a", "b"], [0.0, 0.0], [[0, 0], [0, 20.0**2]], 0)
    tally = tally_of(expected_wins(lineups, lambda _: 1.0), lineups)
    rating = Ratings([Entry("x", ["x"], False)], tally, scale, Path())["x"].rating
    assert rating == pytest.approx([0, -19.6, 19.6], abs=1.5)  # b is half of the field


@pytest.mark.parametrize("seeds", [3, 5, 10])
@pytest.mark.parametrize("spread", [10, 40])
def test_93_to_97_in_100_intervals_cover_a_methods_rating(seeds, spread):
    random, bootstrap, covered = np.random.default_rng(0), Bootstrap(1000, 0, 0), []
    for _ in range(1000):
        # Each seed has luck of its own, and they share some. So has each of their samples.
        samples = random.normal(0, 4, (201, seeds)) + random.normal(0, 3, (201, 1))
        samples[0] += random.normal(0, spread, seeds)
        samples[1:] += samples[0]
        rating = estimate_sum(bootstrap, (samples, True))
        covered.append(rating.low < 0 < rating.high)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_so_do_those_from_simulated_games():
    assert 0.9 <= seeds_coverage(Seeds(spread=30, deals=50), 3, trials=100, resamples=200) < 1


def test_without_luck_groups_get_students_and_welchs_intervals():
    a, b = [-60, 0, 30], [-100, -90, -50, -20, 10]
    ratings = rated({"a": a, "b": b})
    lead, improvement = ratings.compare("a", "b")

    assert [run.value for run in ratings["a"].runs] == pytest.approx(a, abs=0.2)
    student = scipy.stats.ttest_1samp(a, 0).confidence_interval()
    assert ratings["a"].rating == pytest.approx([-10, *student], abs=0.5)
    welch = scipy.stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert lead == pytest.approx([40, *welch], abs=0.5)
    assert improvement == pytest.approx(11 / 15)
    assert ratings.compare("a", "a").probability_of_improvement == 0.5


def test_one_seed_gets_no_interval_for_the_method():
    ratings = rated({"one": [50], "two": [0, 10]})
    assert ratings["one"].runs[0].width > 0
    assert math.isnan(ratings["one"].rating.width)
    assert math.isnan(ratings.compare("one", "two").lead.width)
    assert "nan" not in str(ratings)


def test_seeds_that_never_win_are_not_taken_for_a_sure_result():
    assert rated({"lost": [-5000] * 3}, deals=50)["lost"].rating.width > 300


def test_other_options_have_their_baselines_rated_once(monkeypatch):
    rules = kabooenv.smallkaboo_v0.Rules(num_players=3)
    first = rate(rules, "random", deals=10)
    monkeypatch.setattr(baselines, "measure", None)
    assert rate(rules, "heuristic", deals=10).baselines == first.baselines
    assert first.baselines.bots == ["heuristic-v0@plain", "heuristic-v0"]


def test_a_game_with_no_baselines_is_rated_from_random(monkeypatch):
    monkeypatch.setattr(baselines, "_QUICK", ["lacking"])
    ratings = rate(KABOO.replace(max_turns=4), "random", deals=100)
    assert ratings.baselines.estimates == {"random-v0": (0, 0, 0)}
    assert ratings["random"].rating.low < 0 < ratings["random"].rating.high


def test_precision_gives_up_on_a_bot_that_never_wins(monkeypatch):
    monkeypatch.setattr(run, "MOST_GAMES", 2000)
    ratings = rate(KABOO, ["random", "heuristic"], precision=30)
    assert ratings["heuristic"].rating.width <= 60 < ratings["random"].rating.width
    assert ratings["random"].standings[0].games < 2200


def test_a_folder_grows_to_what_one_run_gives_with_any_kind_of_bot():
    policy = agents.Policy(uniform, observation="raw", actions="sensible")
    bots = {"mine": [policy, "heuristic"], "says": TextBot(lambda prompt: "?", tries=1)}
    rate(KABOO, {"mine": [policy]}, deals=3, out="grown")
    grown, whole = (rate(KABOO, bots, deals=5, out=out) for out in ("grown", "whole"))

    assert grown.table() == whole.table()
    assert [run.bot for run in grown["mine"].standings] == ["mine/0", "heuristic-v0"]
    assert grown["says"].standings[0].forfeits == 30
    assert "Forfeits count as losses" in str(grown)


def test_a_language_model_plays_few_games_unless_it_is_given_more(monkeypatch):
    Path("my_model.py").write_text("import agents\nbot = agents.TextBot(lambda prompt: '?', 1)")
    monkeypatch.syspath_prepend(Path.cwd())
    assert rate(KABOO, "my_model:bot")["my_model:bot"].games == run.TEXT_GAMES


@pytest.fixture
def trained(tmp_path):
    for seed, rates in enumerate([(0.1, 0.4), (0.1, 0.5), (0.1, 0.6)]):
        (folder := tmp_path / f"seed{seed}").mkdir()
        network = weights_path(f"ppo-v{seed % 2}", KABOO)
        shutil.copy(network, folder / "weights.safetensors")
        points = "".join(f"{1000 * at},2,{rate},0.01,100\n" for at, rate in enumerate(rates))
        (folder / "curve.csv").write_text(f"steps,players,win_rate,margin,games\n{points}")


@pytest.mark.usefixtures("trained")
def test_the_command_writes_the_table_and_a_report_with_seeds_and_curves(capsys):
    groups = ["--runs", "ppo=seed0,seed1,seed2", "--group", f"{NAME[1:]}=heuristic@plain"]
    command = ["rate", "kaboo", "--players", "2", "--bots", "heuristic", *groups]
    assert main([*command, "--deals", "40", "--out", "out"]) == 0

    assert f"{NAME[1:]} has one seed" in capsys.readouterr().out
    group, *seeds = (row for row in rows(Path("out/ratings.csv")) if row["name"] == "ppo")
    assert [row["kind"] for row in (group, *seeds)] == ["group", "seed", "seed", "seed"]
    mean = np.mean([float(seed["rating"]) for seed in seeds])
    assert float(group["rating"]) == pytest.approx(mean, abs=0.01)
    assert {row["bot"] for row in seeds} < {row["bot"] for row in rows(Path("out/games.csv"))}
    assert f"| ppo | 3 | {mean:.0f} |" in Path("out/ratings.md").read_text()
    assert "ppo & 3 & " in Path("out/ratings.tex").read_text()

    chromium = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content(Path("out/report.html").read_text(encoding="utf-8"))
        assert page.locator("script, img, link").count() == 0
        assert NAME[1:] in page.locator("#ratings th").all_inner_texts()
        assert page.locator(".dot.seed").count() == 4
        assert page.locator("polyline.seed").count() == 3
        assert page.locator("polygon").bounding_box()["height"] > 100


def test_a_band_is_students_interval_as_far_as_every_seed_went():
    seeds = [([0, 10], [0, 0.4]), ([0, 20], [0, 1.0]), ([0, 10, 30], [0, 0.6, 0.9])]
    mean, low, high = band([Curve(*np.array(seed)) for seed in seeds])
    assert mean.steps.tolist() == [0, 10]
    student = scipy.stats.ttest_1samp([0.4, 0.5, 0.6], 0).confidence_interval()
    assert [curve.win_rates[1] for curve in (mean, low, high)] == pytest.approx([0.5, *student])


@pytest.mark.usefixtures("trained")
def test_a_damaged_curve_is_named():
    Path("seed0/curve.csv").write_text("steps,players,win_rate\n5,2,nan\n")
    with pytest.raises(ValueError, match=r"curve\.csv is not as `train` wrote it"):
        read_curves([("ppo", Path("seed0"))], 2)


def test_a_name_stays_text_in_every_form(tmp_path):
    ratings = rate(KABOO, {NAME: "heuristic"}, deals=10)
    assert NAME in str(ratings)
    assert "<img" not in ratings._repr_html_()
    assert f"'{NAME}" in {row["name"] for row in rows(ratings.folder / "ratings.csv")}
    table = [["bot", "rating"], [NAME, "-5"], ["[a--b", "1"]]
    assert r"| =a\_b\|\<img\>\&%\$\\ | -5 |" in markdown(table)
    assert latex(table).splitlines()[4:6] == [
        r"=a\_b\textbar{}\textless{}img\textgreater{}\&\%\$\textbackslash{} & $-$5 \\",
        r"{[}a-{}-b & 1 \\",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "give --bots, --group or --runs"),
        ("--group ppo", "takes NAME=A,B,C"),
        ("--runs ppo=nowhere", "'nowhere' does not exist"),
        ("--group a=random --group a=heuristic", "'a' names two"),
        ("--bots nobody", "there is no bot 'nobody'"),
        ("--bots random --deals 0", "deals must be a whole number from 1"),
        ("--bots random --precision 1", "precision must be at least"),
        ("--bots random --precision nan", "precision must be at least"),
    ],
)
def test_a_mistake_is_refused_before_any_game(arguments, cause, capsys):
    assert main(["rate", "kaboo", "--players", "2", *arguments.split()])
    assert cause in capsys.readouterr().err
    assert not Path("runs").exists()
