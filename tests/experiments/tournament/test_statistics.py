import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy

import kabooenv
import kungfoodenv
from experiments.tournament.chunk import Chunk
from experiments.tournament.lineups import choose_lineups
from experiments.tournament.output import summary
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.statistics.luce import LuceModel
from experiments.tournament.statistics.results import Tally, summarize
from tests.experiments.tournament.runs import run
from tools.intervals import World, coverage, rating_intervals, simulate, widths

DUEL = np.array([[0, 1], [1, 0]])


def results_of(names, seats, deals, wins, anchor=None):
    """`wins(deal, bots)` says which seats win, given the name of the bot in each."""
    entrants = tuple(Entrant(name, Kind.BUILT_IN, name) for name in names)
    lineups = choose_lineups(len(names), seats)
    plan = Plan(kabooenv.Rules(num_players=seats), entrants, lineups, deals, 0, 1.0)
    chunk, seatings = Chunk.blank(plan, range(deals)), np.array(list(names))[plan.seatings]
    chunk.winners[:] = [wins(deal, bots) for deal in range(deals) for bots in seatings]
    return summarize(Tally(plan, [chunk]), Path(), anchor)


def test_three_wins_in_four_are_191_elo():
    (ratings,) = LuceModel(DUEL).fit(np.array([[[80.0, 20.0], [30.0, 70.0]]]))
    assert ratings == pytest.approx([95.42, -95.42], abs=0.01)


@pytest.mark.parametrize("seats", [2, 3, 8])
def test_the_fit_finds_the_ratings_that_made_the_wins(seats):
    truth = np.array([-1500, -100, 0, 400, 1200])
    seatings = np.concatenate(choose_lineups(len(truth), seats))
    strengths = 10 ** (truth[seatings] / 400)
    wins = 1000 * strengths / strengths.sum(axis=1, keepdims=True)
    assert LuceModel(seatings).fit(wins[None])[0] == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize(
    "world",
    [
        World((0, 100, 300), 2, 100, "bot"),
        World((0, 100, 300), 4, 50, "seat"),
    ],
)
def test_about_95_in_100_intervals_cover_the_truth(world):
    # Resampling games, not deals, would cover too seldom in one world, and too often in the other.
    assert 0.91 <= coverage(world, trials=120, resamples=200) <= 0.98


def test_duplicate_deals_narrow_the_intervals_when_the_cards_decide():
    wins = simulate(World((0, 50), 2, 1000, "seat"), DUEL, np.random.default_rng(0))
    duplicate, independent = widths(wins, DUEL)
    assert duplicate < 0.85 * independent


def test_independent_games_get_jeffreys_interval():
    wins = np.tile(np.eye(2), (200, 1, 1))
    wins[:3, 0] = [0, 1]  # the first bot loses 3 games of 400
    _, low, high = 2 * rating_intervals(wins, DUEL, seed=0)[0]
    rates = scipy.stats.beta(397.5, 3.5).ppf([0.025, 0.975])
    assert [low, high] == pytest.approx(400 * np.log10(rates / (1 - rates)), rel=0.03)


@pytest.mark.parametrize("seats", [2, 4])
def test_a_bot_that_wins_or_loses_every_game_has_a_finite_rating_and_an_open_interval(seats):
    results = results_of("abc", seats, 50, lambda _, bots: bots == min(bots))
    best, _, worst = results.standings

    assert (best.bot, worst.bot) == ("a", "c")
    for standing in results.standings:
        assert -5000 < standing.rating.low < standing.rating.value < standing.rating.high < 5000
    assert worst.win_rate.low == worst.win_rate.value == 0 < worst.win_rate.high
    assert results.pairs["a", "c"].told_apart


def test_a_bot_with_no_wins_may_yet_win_a_rare_deal_against_everybody():
    results = results_of("abcz", 2, 90, lambda _, bots: bots == min(bots))
    # If 1 deal in 50 won it all its games from one seat, 90 deals would often show none of them.
    assert results.standings[-1].win_rate.high > 1 / 50 / 2


def test_bots_are_equal_if_the_seat_decides_and_the_results_say_so():
    results = results_of("ab", 2, 100, lambda *_: [True, False])

    assert [standing.win_rate.value for standing in results.standings] == [0.5, 0.5]
    assert [seat.value for seat in results.win_rate_by_seat] == [1, 0]
    assert summary.verdicts(results)[0].startswith("a and b cannot be told apart")


def test_the_zero_is_the_mean_unless_a_hopeless_bot_would_blur_it():
    def wins(deal, bots):
        return bots == (min(bots) if "z" in bots or deal % 3 else "b")

    pair, results = (results_of(names, 2, 300, wins) for names in ("ab", "abz"))
    a, b, _ = results.standings
    assert pair.anchor is None
    assert results.anchor in ("a", "b")
    assert a.rating.value - b.rating.value == pytest.approx(120, abs=2)
    assert max(a.rating.width, b.rating.width) < 1.1 * pair.pairs["a", "b"].rating_lead.width


def test_rounding_never_makes_a_rate_certain():
    shown = [summary.percent(rate) for rate in (0, 0.0001, 0.5, 0.9999, 1)]
    assert shown == ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]


def test_one_deal_tells_nothing_apart():
    results = results_of("ab", 2, 1, lambda _, bots: bots == "a")
    assert not results.pairs["a", "b"].told_apart
    assert np.isnan(results.standings[0].mean_score.width)


def test_more_seats_at_a_table_are_no_advantage():
    results = results_of("ab", 3, 40, lambda *_: [True] * 3)
    assert results.pairs["a", "b"].win_share.value == pytest.approx(0.5)
    assert results.standings[0].win_rate.value == pytest.approx(1 / 3)
    assert (results.standings[0].games, results.standings[0].seats) == (240, 360)
    assert (results.standings[0].shared_wins, results.shared_games) == (360, 240)


def test_the_table_of_pairs_shows_a_circle_that_ratings_cannot():
    beats = {"rock": "scissors", "scissors": "paper", "paper": "rock"}
    results = results_of(beats, 2, 40, lambda _, bots: [beats[bot] in bots for bot in bots])
    assert [results.pairs[pair].win_share.value for pair in beats.items()] == [1, 1, 1]
    assert [bot.rating.value for bot in results.standings] == pytest.approx([0] * 3, abs=1e-3)


def test_an_anchor_has_no_uncertainty_and_deals_may_outnumber_blocks(monkeypatch):
    monkeypatch.setattr("experiments.tournament.statistics.results.MAX_BLOCKS", 101)
    results = results_of("ab", 2, 1000, lambda deal, bots: bots == "ab"[deal % 4 == 0], anchor="b")
    a, b = results.standings
    assert (a.win_rate.value, b.rating) == (0.75, (0, 0, 0))
    assert a.rating.value == pytest.approx(191, abs=1)


def test_a_game_with_no_winner_is_a_draw_in_the_ratings_and_no_win():
    def wins(deal, bots):
        return (bots == "ab"[deal % 4 == 0]) & (deal < 400)

    results = results_of("ab", 2, 1000, wins, anchor="b")
    drawn = results_of("ab", 2, 1000, lambda deal, bots: wins(deal, bots) | (deal >= 400), "b")
    a, b = results.standings

    assert (a.win_rate.value, b.win_rate.value, results.par) == (0.3, 0.1, pytest.approx(0.2))
    assert a.win_rate[1:] == pytest.approx(scipy.stats.beta(300, 700).ppf([0.025, 0.975]), abs=3e-3)
    assert a.rating == drawn.standings[0].rating
    assert a.rating.value == pytest.approx(400 * np.log10(0.6 / 0.4), abs=0.1)
    assert results.pairs["a", "b"].win_share.value == 0.6
    assert a.no_winner == results.pairs["a", "b"].no_winner == results.no_winner == 1200
    assert (a.shared_wins, results.shared_games) == (0, 0)
    assert "Nobody won 60.0% of the games" in summary.verdicts(results)[1]


def test_a_bot_gains_no_rating_from_the_games_that_it_fails_to_finish(tmp_path):
    rules = kungfoodenv.Rules(num_players=2, max_turns=24)
    results = run(tmp_path, ["ppo-v1", "random"], rules, deals=1000)
    # Its games that have a winner are worth about 700 by themselves.
    assert results.pairs["ppo-v1", "random-v0"].rating_lead.value == pytest.approx(359, abs=20)


@pytest.mark.parametrize(("names", "seats"), [("ab", 2), ("abc", 4)])
def test_if_nobody_ever_wins_all_are_level(names, seats):
    results = results_of(names, seats, 50, lambda *_: [False] * seats)

    for standing in results.standings:
        assert standing.rating.value == pytest.approx(0, abs=1e-3)
        assert -20 < standing.rating.low < 0 < standing.rating.high < 20
        assert standing.win_rate.low == standing.win_rate.value == 0 < standing.win_rate.high < 0.05
    assert not any(pair.told_apart for pair in results.pairs.values())
    assert {pair.win_share.value for pair in results.pairs.values()} == {0.5}


def test_a_large_field_never_has_all_its_samples_in_memory():
    tracemalloc.start()
    try:
        results = results_of([f"{n:02}" for n in range(50)], 2, 2, lambda *_: [True, False])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2000 * results.plan.seatings.size * 8 / 2
    assert "1,225 of the 1,225 pairs cannot be told apart" in summary.verdicts(results)[0]
