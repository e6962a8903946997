import click
import pytest

from tools.scale import measure


def test_the_benchmark_counts_the_memory_of_the_command():
    # Importing Numba alone takes more than this.
    assert measure("kaboo", ("random", "random"), games=10, workers=1).megabytes > 50


def test_the_benchmark_gives_no_figure_for_a_tournament_that_failed():
    with pytest.raises(click.ClickException, match="ended with code 1"):
        measure("kaboo", ("random", "nobody"), games=10, workers=1)
