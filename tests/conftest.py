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


@pytest.fixture(scope="session", params=[kabooenv.GAME, kungfoodenv.GAME], ids=lambda g: g.name)
def game(request):
    return request.param
