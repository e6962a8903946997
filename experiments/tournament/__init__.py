"""Rates bots on duplicate deals, with intervals. The manual's page is docs/tournaments.md.

`Settings` become a `Plan` of numbered games. `Workers` have a `Referee` play each of its tables in
`Chunk`s of deals, which are kept in a `Journal`. Every output is then made from the journal alone.
"""

from experiments.tournament.output.summary import print_results
from experiments.tournament.replay import game_record, games_of
from experiments.tournament.run import tournament
from experiments.tournament.settings import Settings
from experiments.tournament.statistics.results import Results

__all__ = ["Results", "Settings", "game_record", "games_of", "print_results", "tournament"]
