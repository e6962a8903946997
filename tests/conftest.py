import gc

import pytest
from hypothesis import HealthCheck, settings

import kabooenv
import kungfoodenv

# The same examples on every run. There is no deadline, since the first example compiles.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A worker keeps all that it has compiled, and would search it for garbage again and again.
gc.set_threshold(20_000)


@pytest.fixture(scope="session", params=[kabooenv.GAME, kungfoodenv.GAME], ids=lambda g: g.name)
def game(request):
    return request.param


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker ends alone with one.

    They share no kernels with the rest, so meanwhile two workers cannot compile the same.
    """
    items.sort(key=lambda item: item.path.name != "test_modes.py")
